//! Cutting rotations into batches.

use std::ops::Range;

use super::plan::Rotation;

/// Neighbouring values of one rotation, all from one batch of its array.
pub struct Piece {
    pub rotation: usize,
    pub values: Range<usize>,
}

/// The values that are bootstrapped together.
pub struct Bin(pub Vec<Piece>);

impl Bin {
    pub fn len(&self) -> usize {
        self.0.iter().map(|piece| piece.values.len()).sum()
    }

    /// The offsets that any of its pieces needs, in ascending order.
    pub fn offsets(&self, rotations: &[Rotation]) -> Vec<usize> {
        let all = self.0.iter().flat_map(|piece| rotations[piece.rotation].offsets());
        all.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }
}

/// Full batches stay whole. What is left over fills shared ones, which come last, so each rotation's
/// values are met in order.
pub fn schedule(rotations: &[Rotation], slots: usize) -> Vec<Bin> {
    let (mut bins, mut shared, mut room) = (Vec::new(), Vec::new(), 0);
    for (index, rotation) in rotations.iter().enumerate() {
        let (len, piece) = (rotation.array.len(), |values| Piece { rotation: index, values });
        let alone = if rotation.obstacle().is_some() { len } else { len - len % slots };
        let whole = |first| Bin(vec![piece(first..alone.min(first + slots))]);
        bins.extend((0..alone).step_by(slots).map(whole));
        let mut first = alone;
        while first < len {
            if room == 0 {
                shared.push(Bin(Vec::new()));
                room = slots;
            }
            let (count, last) = (room.min(len - first), shared.len() - 1);
            shared[last].0.push(piece(first..first + count));
            (first, room) = (first + count, room - count);
        }
    }
    bins.extend(shared);
    bins
}
