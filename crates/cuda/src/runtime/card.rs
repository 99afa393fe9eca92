//! One GPU, and memory on it.

use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};
use cudarc::driver::{DriverError, result};
use manyboot_engines::Error;

use super::driver::{self, Doing};
use super::{Argument, Compiler, Limits, Module, Source};
use crate::Result;

/// The oldest architecture whose threads are scheduled as the kernels assume.
const MIN_ARCH: usize = 70;

/// A GPU, through its primary context. Clones share it.
#[derive(Clone)]
pub struct Card(Arc<Context>);

struct Context {
    device: sys::CUdevice,
    handle: sys::CUcontext,
    name: String,
    limits: Limits,
    compiler: Arc<Compiler>,
}

// SAFETY: the driver lets any number of threads use a context at once.
unsafe impl Send for Context {}
// SAFETY: as above.
unsafe impl Sync for Context {}

impl Card {
    /// The driver must have been started.
    pub(super) fn open(ordinal: usize, compiler: Arc<Compiler>) -> Result<Self> {
        let what = &format!("opening GPU {ordinal}");
        let device = result::device::get(ordinal as i32).doing(what)?;
        let name = result::device::get_name(device).doing(what)?;
        let get = |attribute| {
            // SAFETY: the device is the driver's own.
            unsafe { result::device::get_attribute(device, attribute) }
                .map(|value| value as usize)
                .doing(what)
        };
        let limits = Limits {
            arch: 10 * get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
                + get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
            processors: get(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?,
            shared_per_block: get(
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN,
            )?,
            shared_per_processor: get(
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR,
            )?,
            threads_per_processor: get(
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR,
            )?,
            registers_per_processor: get(
                Attribute::CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR,
            )?,
            // SAFETY: as above.
            memory: unsafe { result::device::total_mem(device) }.doing(what)?,
            fast_doubles: get(
                Attribute::CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO,
            )? <= 4,
        };
        if limits.arch < MIN_ARCH {
            return Err(Error::Device(format!(
                "the {name} is sm_{}, and the kernels need sm_{MIN_ARCH} or later: hide it with \
                CUDA_VISIBLE_DEVICES, or use the device cpu",
                limits.arch
            )));
        }
        // SAFETY: as above. `Context::drop` releases it.
        let handle = unsafe { result::primary_ctx::retain(device) }.doing(what)?;
        Ok(Self(Arc::new(Context { device, handle, name, limits, compiler })))
    }

    /// The name that the driver gives.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The limits that the driver gives.
    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    /// Compiles `source` for this card, and loads it.
    pub fn load(&self, source: &Source) -> Result<Module> {
        Module::load(self, &self.0.compiler.compile(source, self.limits().arch)?.image)
    }

    /// Memory for `len` items, which may hold any bytes. Allocating and freeing wait for the whole
    /// card, so keep buffers from batch to batch.
    pub fn alloc<T: Pod>(&self, len: usize) -> Result<Buffer<T>> {
        let bytes = len.saturating_mul(size_of::<T>()).max(1);
        self.enter()?;
        // SAFETY: the context is current, and any bytes are a `T`.
        match unsafe { result::malloc_sync(bytes) } {
            Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => {
                let (free, total) = result::mem_get_info().doing("allocating memory")?;
                Err(Error::Device(format!(
                    "the {} has too little memory: {} MiB more are needed, and {} of its {} MiB \
                    are free. Stop other programs on it, or use a larger card or the device cpu",
                    self.name(),
                    bytes.div_ceil(1 << 20),
                    free >> 20,
                    total >> 20
                )))
            }
            address => {
                let address = address.doing("allocating memory")?;
                Ok(Buffer { card: self.clone(), address, len, items: PhantomData })
            }
        }
    }

    /// Makes this the calling thread's card. Every call of the driver needs that.
    pub(super) fn enter(&self) -> Result<()> {
        driver::check_process()?;
        // SAFETY: the context lives as long as `self`.
        unsafe { result::ctx::set_current(self.0.handle) }.doing("choosing a card")
    }

    /// The bytes of its memory that are free now.
    pub fn free_memory(&self) -> Result<usize> {
        self.enter()?;
        Ok(result::mem_get_info().doing("reading the free memory")?.0)
    }

    /// Frees something that queued work may still use. A fault here has been reported elsewhere.
    ///
    /// Any thread may drop a key, and it may be using another card through another library.
    pub(super) fn release(&self, free: impl FnOnce() -> std::result::Result<(), DriverError>) {
        let Ok(Ok(before)) = driver::check_process().map(|()| result::ctx::get_current()) else {
            return;
        };
        if self.enter().is_ok() {
            let _ = result::ctx::synchronize();
            let _ = free();
        }
        // SAFETY: it was this thread's context a moment ago, or none.
        let _ = unsafe { result::ctx::set_current(before.unwrap_or(std::ptr::null_mut())) };
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        if driver::check_process().is_ok() {
            // SAFETY: it was retained once, and all that used it held this `Context`.
            let _ = unsafe { result::primary_ctx::release(self.device) };
        }
    }
}

/// Items in a card's memory, aligned to 256 bytes.
pub struct Buffer<T> {
    card: Card,
    address: u64,
    len: usize,
    items: PhantomData<T>,
}

impl<T> Buffer<T> {
    /// The number of items.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no items.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A pointer to item `index`, for a kernel.
    pub fn at(&self, index: usize) -> Argument {
        (self.address + (index * size_of::<T>()) as u64).into()
    }

    /// The address of `len` items from `first` on, if they are all in the buffer.
    pub(super) fn span(&self, first: usize, len: usize) -> Result<u64> {
        if first.saturating_add(len) > self.len {
            let complaint = format!("{len} items from {first} on pass a buffer of {}", self.len);
            return Err(Error::Device(complaint));
        }
        Ok(self.at(first).0)
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // SAFETY: the memory is this buffer's alone, and the card is idle.
        self.card.release(|| unsafe { result::free_sync(self.address) });
    }
}
