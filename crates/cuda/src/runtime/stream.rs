//! A queue of transfers and launches on one card.

use std::ffi::c_void;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use cudarc::driver::{result, sys};
use manyboot_engines::Error;

use super::driver::Doing;
use super::{Argument, Buffer, Card, Kernel, Shape};
use crate::Result;

/// Bytes of pinned host memory for each stream. Only copies from such memory overlap kernels.
const STAGING: usize = 16 << 20;

/// Work runs in order, and at the same time as that of other streams. Buffers and kernels must be
/// of the stream's card.
pub struct Stream {
    card: Card,
    handle: sys::CUstream,
    staging: *mut u8,
    /// The bytes at the start of `staging` that queued copies may still use.
    staged: usize,
}

// SAFETY: a stream and its staging belong to no thread, and `&mut self` guards each use.
unsafe impl Send for Stream {}

impl Stream {
    /// A new stream on `card`.
    pub fn new(card: &Card) -> Result<Self> {
        card.enter()?;
        let kind = result::stream::StreamKind::NonBlocking;
        let handle = result::stream::create(kind).doing("creating a stream")?;
        let mut stream =
            Self { card: card.clone(), handle, staging: std::ptr::null_mut(), staged: 0 };
        // SAFETY: the context is current, and no byte is read before it is written.
        let staging = unsafe { result::malloc_host(STAGING, 0) };
        stream.staging = staging.doing("pinning host memory")?.cast();
        Ok(stream)
    }

    /// The card that it runs on.
    pub fn card(&self) -> &Card {
        &self.card
    }

    /// Queues a copy of `items` to `buffer`, from item `first` on.
    pub fn upload<T: Pod>(&mut self, items: &[T], buffer: &Buffer<T>, first: usize) -> Result<()> {
        let addresses = (buffer.span(first, items.len())?..).step_by(STAGING);
        for (bytes, address) in cast_slice::<_, u8>(items).chunks(STAGING).zip(addresses) {
            let place = self.stage(bytes.len())?;
            // SAFETY: `place` has room, and is not used again until the stream is idle. The
            // addresses are within the buffer.
            unsafe {
                place.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                sys::cuMemcpyHtoDAsync_v2(address, place.cast(), bytes.len(), self.handle)
            }
            .result()
            .doing("copying to the card")?;
        }
        Ok(())
    }

    /// A new buffer, with a copy of `items` queued.
    pub fn resident<T: Pod>(&mut self, items: &[T]) -> Result<Buffer<T>> {
        let buffer = self.card.alloc(items.len())?;
        self.upload(items, &buffer, 0)?;
        Ok(buffer)
    }

    /// Waits for the queued work, and fills `items` from item `first` of `buffer` on.
    pub fn download<T: Pod>(
        &mut self,
        buffer: &Buffer<T>,
        first: usize,
        items: &mut [T],
    ) -> Result<()> {
        let addresses = (buffer.span(first, items.len())?..).step_by(STAGING);
        for (bytes, address) in cast_slice_mut::<_, u8>(items).chunks_mut(STAGING).zip(addresses) {
            let place = self.stage(bytes.len())?;
            // SAFETY: as in `upload`.
            unsafe { sys::cuMemcpyDtoHAsync_v2(place.cast(), address, bytes.len(), self.handle) }
                .result()
                .doing("copying from the card")?;
            self.wait()?;
            // SAFETY: the copy has ended, and wrote this many bytes.
            unsafe { place.copy_to_nonoverlapping(bytes.as_mut_ptr(), bytes.len()) };
        }
        Ok(())
    }

    /// Queues the filling of `buffer` with zeros.
    pub fn zero<T: Pod>(&mut self, buffer: &Buffer<T>) -> Result<()> {
        let (address, bytes) = (buffer.span(0, buffer.len())?, buffer.len() * size_of::<T>());
        self.card.enter()?;
        // SAFETY: the bytes are the buffer's, and zeros are a `T`.
        unsafe { result::memset_d8_async(address, 0, bytes, self.handle) }.doing("clearing memory")
    }

    /// Queues a kernel. An empty grid does nothing.
    ///
    /// # Safety
    ///
    /// The `arguments` must match the kernel's parameters, and with this `shape` keep it within its
    /// buffers and its shared memory.
    pub unsafe fn launch(
        &mut self,
        kernel: &Kernel,
        shape: Shape,
        arguments: &[Argument],
    ) -> Result<()> {
        let (limits, name) = (self.card.limits(), &kernel.name);
        if limits.resident_blocks(shape.threads(), shape.shared, 1) == 0 {
            return Err(Error::Device(format!(
                "the kernel {name} needs {} threads and {} bytes of shared memory a block, and the \
                {} allows 1024 and {}: use a larger card or the device cpu",
                shape.threads(),
                shape.shared,
                self.card.name(),
                limits.shared_per_block
            )));
        }
        if shape.grid.contains(&0) {
            return Ok(());
        }
        // The driver refuses a size that is cut down to the largest.
        let narrow = |size: usize| u32::try_from(size).unwrap_or(u32::MAX);
        let [grid, block] = [shape.grid, shape.block].map(|[x, y]| (narrow(x), narrow(y), 1));
        // The null at the end lets the test harness count them.
        let pointers = arguments.iter().map(|argument| &raw const argument.0 as *mut c_void);
        let mut pointers: Vec<_> = pointers.chain([std::ptr::null_mut()]).collect();
        self.card.enter()?;
        let shared = shape.shared as u32;
        // SAFETY: the driver copies the arguments before it returns. The caller vouches for them.
        unsafe {
            result::launch_kernel(kernel.handle, grid, block, shared, self.handle, &mut pointers)
        }
        .doing(&format!("launching {name}"))
    }

    /// Waits for the queued work. A fault in a kernel shows here.
    pub fn wait(&mut self) -> Result<()> {
        self.card.enter()?;
        // SAFETY: the stream is alive.
        unsafe { result::stream::synchronize(self.handle) }.doing("running kernels")?;
        self.staged = 0;
        Ok(())
    }

    /// Takes up to [`STAGING`] bytes that no queued copy uses, and enters the card.
    fn stage(&mut self, bytes: usize) -> Result<*mut u8> {
        if self.staged + bytes > STAGING { self.wait() } else { self.card.enter() }?;
        let place = self.staging.wrapping_add(self.staged);
        self.staged += bytes.next_multiple_of(256);
        Ok(place)
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        // SAFETY: both are this stream's alone, and the card is idle.
        self.card.release(|| unsafe {
            result::stream::destroy(self.handle)?;
            if self.staging.is_null() { Ok(()) } else { result::free_host(self.staging.cast()) }
        });
    }
}
