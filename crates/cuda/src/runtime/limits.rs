//! What a card allows, and what a kernel takes of it.

/// The limits that differ between cards. Sizes are in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The compute capability, as in sm_90.
    pub arch: usize,
    /// Streaming multiprocessors.
    pub processors: usize,
    /// The shared memory that a block may opt in to.
    pub shared_per_block: usize,
    /// The shared memory of a multiprocessor.
    pub shared_per_processor: usize,
    /// The threads that a multiprocessor holds.
    pub threads_per_processor: usize,
    /// The 32-bit registers of a multiprocessor.
    pub registers_per_processor: usize,
    /// Device memory.
    pub memory: usize,
    /// Whether doubles run at a quarter of the rate of floats, or more.
    pub fast_doubles: bool,
}

impl Limits {
    /// Threads in a block, on every card.
    pub const THREADS_PER_BLOCK: usize = 1024;
    /// An A100 of 40 GB.
    pub const A100: Self = Self::chip(80, 108, 164, 2048, 40);
    /// A GeForce RTX 4090.
    pub const RTX_4090: Self = Self::chip(89, 128, 100, 1536, 24);
    /// An H100 SXM.
    pub const H100: Self = Self::chip(90, 132, 228, 2048, 80);
    /// The chips that every shipped kernel must fit.
    pub const CHIPS: [Self; 3] = [Self::A100, Self::RTX_4090, Self::H100];

    /// Shared memory that the driver keeps for each block, from sm_80 on.
    const RESERVED: usize = 1024;

    const fn chip(arch: usize, processors: usize, kib: usize, threads: usize, gib: usize) -> Self {
        Self {
            arch,
            processors,
            shared_per_block: (kib << 10) - Self::RESERVED,
            shared_per_processor: kib << 10,
            threads_per_processor: threads,
            registers_per_processor: 1 << 16,
            memory: gib << 30,
            fast_doubles: arch != 89,
        }
    }

    /// The blocks that a multiprocessor holds at once, if each thread has this many `registers`.
    pub fn resident_blocks(&self, threads: usize, shared: usize, registers: usize) -> usize {
        if threads == 0 || threads > Self::THREADS_PER_BLOCK || shared > self.shared_per_block {
            return 0;
        }
        // Registers come in eights, and each of four schedulers has a quarter of them.
        let warps = self.registers_per_processor / 4 / (32 * registers.max(1).next_multiple_of(8));
        let by_warps = (4 * warps).min(self.threads_per_processor / 32) / threads.div_ceil(32);
        let reserved = self.shared_per_processor.saturating_sub(self.shared_per_block);
        by_warps.min(self.shared_per_processor / (shared + reserved).max(1))
    }
}

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// Blocks along x, below 2^31, and along y, below 2^16.
    pub grid: [usize; 2],
    /// Threads along x and y.
    pub block: [usize; 2],
    /// Bytes of shared memory for each block.
    pub shared: usize,
}

impl Shape {
    /// Threads in a block.
    pub fn threads(&self) -> usize {
        self.block[0].saturating_mul(self.block[1])
    }
}

/// What the assembler reports of one kernel. All but the registers are bytes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Resources {
    /// The kernel's name.
    pub kernel: String,
    /// Registers of each thread.
    pub registers: usize,
    /// The stack frame of each thread.
    pub stack: usize,
    /// Stores of spilled registers in the code.
    pub spill_stores: usize,
    /// Loads of spilled registers in the code.
    pub spill_loads: usize,
    /// Shared memory that the source declares.
    pub static_shared: usize,
}

impl Resources {
    /// Whether a card can run blocks of this `shape`.
    pub fn fits(&self, limits: &Limits, shape: Shape) -> bool {
        let shared = shape.shared + self.static_shared;
        limits.resident_blocks(shape.threads(), shared, self.registers) > 0
    }

    /// Reads the log of `ptxas -v`.
    pub(super) fn parse(log: &str) -> Vec<Self> {
        let of = |entry: &str| {
            let before = |label: &str| {
                let number = entry.split_once(label)?.0.rsplit(' ').next()?;
                number.parse::<usize>().ok()
            };
            Some(Self {
                kernel: entry.split_once('\'')?.0.to_owned(),
                registers: before(" registers")?,
                stack: before(" bytes stack frame")?,
                spill_stores: before(" bytes spill stores")?,
                spill_loads: before(" bytes spill loads")?,
                static_shared: before(" bytes smem").unwrap_or(0),
            })
        };
        log.split("Compiling entry function '").skip(1).filter_map(of).collect()
    }
}
