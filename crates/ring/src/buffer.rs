//! Memory for the transforms.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, PoisonError};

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

/// Scratch memory that parallel tasks borrow in turn, so that each thread allocates it once.
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    /// Runs `task` on an idle item, or on a new one.
    pub fn with<R>(&self, new: impl FnOnce() -> T, task: impl FnOnce(&mut T) -> R) -> R {
        let idle = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let item = idle().pop();
        let mut item = item.unwrap_or_else(new);
        let result = task(&mut item);
        idle().push(item);
        result
    }
}
