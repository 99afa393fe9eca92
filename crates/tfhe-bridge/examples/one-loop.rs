//! A TFHE-rs program with one loop handed to manyboot: which pairs of ratings total at least 4?

use std::time::Instant;

use manyboot_tfhe_bridge::Bridge;
use tfhe::shortint::parameters::PARAM_MESSAGE_2_CARRY_2_KS_PBS;

fn main() -> anyhow::Result<()> {
    let (client, server) = tfhe::shortint::gen_keys(PARAM_MESSAGE_2_CARRY_2_KS_PBS);
    let bridge = Bridge::new(&client)?;

    let pairs: Vec<(u64, u64)> = (0..2048).map(|i| (i % 4, i / 4 % 4)).collect();
    let add = |&(a, b): &(u64, u64)| server.unchecked_add(&client.encrypt(a), &client.encrypt(b));
    let totals: Vec<_> = pairs.iter().map(add).collect();
    let is_high = |total: u64| u64::from(total >= 4);

    // Before:
    //     let table = server.generate_lookup_table(is_high);
    //     let high: Vec<_> = totals.iter().map(|t| server.apply_lookup_table(t, &table)).collect();
    let start = Instant::now();
    let high = bridge.apply(&totals, is_high)?;
    let elapsed = start.elapsed();

    let found: u64 = high.iter().map(|flag| client.decrypt(flag)).sum();
    anyhow::ensure!(found == pairs.iter().map(|(a, b)| is_high(a + b)).sum::<u64>());
    println!("{found} of {} pairs total at least 4; the lookups took {elapsed:.1?}", pairs.len());
    Ok(())
}
