//! Compiled code on a card.

use std::ffi::CString;
use std::sync::Arc;

use cudarc::driver::result;
use cudarc::driver::sys::{self, CUfunction_attribute as Attribute};

use super::Card;
use super::driver::Doing;
use crate::Result;

/// The kernels of one [`Source`](super::Source), on one card.
#[derive(Clone)]
pub struct Module(Arc<Loaded>);

struct Loaded {
    card: Card,
    handle: sys::CUmodule,
}

// SAFETY: the driver lets any number of threads use a module at once.
unsafe impl Send for Loaded {}
// SAFETY: as above.
unsafe impl Sync for Loaded {}

impl Module {
    pub(super) fn load(card: &Card, image: &[u8]) -> Result<Self> {
        card.enter()?;
        // SAFETY: the image is NVRTC's, and the driver copies it.
        let handle = unsafe { result::module::load_data(image.as_ptr().cast()) };
        Ok(Self(Arc::new(Loaded { card: card.clone(), handle: handle.doing("loading kernels")? })))
    }

    /// The `extern "C"` kernel of this name. It may use all the shared memory that a block can have.
    pub fn kernel(&self, name: &str) -> Result<Kernel> {
        let (card, what) = (&self.0.card, &format!("loading the kernel {name}"));
        card.enter()?;
        // SAFETY: the module is loaded in the current context, and the function is one of its own.
        let handle = unsafe {
            let symbol = CString::new(name).unwrap_or_default();
            let handle = result::module::get_function(self.0.handle, symbol).doing(what)?;
            let declared = Attribute::CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES;
            let declared =
                result::function::get_function_attribute(handle, declared).doing(what)?;
            let dynamic = Attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            let most = card.limits().shared_per_block as i32 - declared;
            result::function::set_function_attribute(handle, dynamic, most).doing(what)?;
            handle
        };
        Ok(Kernel { _module: self.clone(), handle, name: name.to_owned() })
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: every `Kernel` of the module is gone, and the card is idle.
        self.card.release(|| unsafe { result::module::unload(self.handle) });
    }
}

/// A function that a [`Stream`](super::Stream) of its card can launch.
pub struct Kernel {
    _module: Module,
    pub(super) handle: sys::CUfunction,
    pub(super) name: String,
}

// SAFETY: the driver lets any number of threads launch a function at once.
unsafe impl Send for Kernel {}
// SAFETY: as above.
unsafe impl Sync for Kernel {}

/// A pointer or a number for a kernel. CUDA's hosts are little-endian, so a narrower integer
/// parameter gets the low bits.
#[derive(Clone, Copy, Debug)]
pub struct Argument(pub(super) u64);

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Argument {
            fn from(value: $integer) -> Self {
                Self(value as u64)
            }
        }
    )*};
}
integers!(u32, u64, i64, usize);

impl From<f64> for Argument {
    fn from(value: f64) -> Self {
        Self(value.to_bits())
    }
}
