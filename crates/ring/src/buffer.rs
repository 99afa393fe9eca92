//! Memory for the transforms.

use std::ops::{Deref, DerefMut};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use memmap2::MmapMut;
use zeroize::Zeroize;

/// Zeroed doubles, aligned for any vector, on huge pages where the system grants them.
pub struct Buffer(MmapMut);

impl Buffer {
    /// `len` zeros. Like a `Vec`, it ends the process if memory runs out.
    pub fn zeroed(len: usize) -> Self {
        let Ok(map) = MmapMut::map_anon(len * size_of::<f64>()) else {
            let layout = std::alloc::Layout::array::<f64>(len);
            std::alloc::handle_alloc_error(layout.unwrap_or(std::alloc::Layout::new::<f64>()));
        };
        #[cfg(target_os = "linux")]
        let _only_advice = map.advise(memmap2::Advice::HugePage);
        Self(map)
    }

    /// The doubles as vectors.
    #[inline(always)]
    pub fn vectors<V: Pod>(&self) -> &[V] {
        cast_slice(&self.0)
    }

    /// The doubles as vectors.
    #[inline(always)]
    pub fn vectors_mut<V: Pod>(&mut self) -> &mut [V] {
        cast_slice_mut(&mut self.0)
    }
}

impl Deref for Buffer {
    type Target = [f64];
    #[inline(always)]
    fn deref(&self) -> &[f64] {
        self.vectors()
    }
}

impl DerefMut for Buffer {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [f64] {
        self.vectors_mut()
    }
}

impl Zeroize for Buffer {
    fn zeroize(&mut self) {
        self.iter_mut().zeroize();
    }
}
