//! Starting the driver, and putting its errors into words.

use std::sync::OnceLock;

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{DriverError, result};
use manyboot_engines::Error;

use crate::Result;

/// Every function of the driver that this crate calls. cudarc panics on one that is missing.
const SYMBOLS: &str = "cuInit cuDriverGetVersion cuGetErrorString cuDeviceGetCount cuDeviceGet \
    cuDeviceGetName cuDeviceGetAttribute cuDeviceTotalMem_v2 cuDevicePrimaryCtxRetain \
    cuDevicePrimaryCtxRelease_v2 cuCtxSetCurrent cuCtxSynchronize cuMemGetInfo_v2 cuMemAlloc_v2 \
    cuMemFree_v2 cuMemHostAlloc cuMemFreeHost cuMemcpyHtoDAsync_v2 cuMemcpyDtoHAsync_v2 \
    cuMemsetD8Async cuStreamCreate cuStreamSynchronize cuStreamDestroy_v2 cuModuleLoadData \
    cuModuleGetFunction cuModuleUnload cuFuncGetAttribute cuFuncSetAttribute cuLaunchKernel \
    cuCtxGetCurrent";

const REMEDY: &str = "install NVIDIA's driver, release 525 or later, or use the device cpu";

/// The process that started the driver.
static OWNER: OnceLock<u32> = OnceLock::new();

/// Starts the driver. Returns the major version of CUDA that it runs, and the number of cards.
pub fn start() -> Result<(i32, usize)> {
    let missing = |what: &str| Err(Error::Device(format!("{what}: {REMEDY}")));
    // SAFETY: this loads the system's CUDA driver, whose initialisers ask nothing of the caller.
    if !unsafe { sys::is_culib_present() } {
        return missing("no CUDA driver (libcuda.so.1) was found");
    }
    for symbol in SYMBOLS.split_whitespace() {
        // SAFETY: the library loads, and the symbol is not called.
        if unsafe { sys::culib().get::<*const ()>(symbol) }.is_err() {
            return missing(&format!("the CUDA driver lacks {symbol}"));
        }
    }
    check_process()?;
    let count = match result::init().and_then(|()| result::device::get_count()) {
        Ok(0) | Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => {
            let complaint = "the CUDA driver sees no GPU: check nvidia-smi and \
                CUDA_VISIBLE_DEVICES, or use the device cpu";
            return Err(Error::Device(complaint.to_owned()));
        }
        Err(error) => return missing(&format!("the CUDA driver did not start ({})", words(error))),
        Ok(count) => count as usize,
    };
    let mut version = 0;
    // SAFETY: the pointer is to a live integer.
    unsafe { sys::cuDriverGetVersion(&mut version) }.result().doing("reading its version")?;
    if version < 12_000 {
        return missing(&format!("the driver runs CUDA {}, not 12 or later", version / 1000));
    }
    Ok((version / 1000, count))
}

/// A forked process inherits the driver's state without its threads, and may hang in any call.
pub fn check_process() -> Result<()> {
    if *OWNER.get_or_init(std::process::id) == std::process::id() {
        return Ok(());
    }
    let complaint = "CUDA cannot be used in a process forked from one that has used it: start \
        workers with the spawn method";
    Err(Error::Device(complaint.to_owned()))
}

fn words(error: DriverError) -> String {
    match error.error_string() {
        Ok(text) => text.to_string_lossy().into_owned(),
        Err(_) => format!("error {}", error.0 as u32),
    }
}

/// Names the work during which the driver failed.
pub trait Doing<T> {
    fn doing(self, what: &str) -> Result<T>;
}

impl<T> Doing<T> for std::result::Result<T, DriverError> {
    fn doing(self, what: &str) -> Result<T> {
        self.map_err(|error| {
            let remedy = match error.0 {
                CUresult::CUDA_ERROR_OUT_OF_MEMORY => "free the card's memory",
                // A fault in a kernel spoils the context for good.
                error if matches!(error as u32, 700 | 714..=719) => {
                    "restart this process, and run `manyboot gpu check`"
                }
                _ => "check the card with nvidia-smi and `manyboot gpu check`",
            };
            let cause = words(error);
            Error::Device(format!("CUDA failed {what} ({cause}): {remedy}, or use the device cpu"))
        })
    }
}
