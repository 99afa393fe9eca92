//! NVRTC's C interface. cudarc's own loader takes no path, and so cannot find PyPI's copies.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::{null, null_mut};

use libloading::Library;

type Program = *mut c_void;
type Texts = *const *const c_char;
type Create =
    unsafe extern "C" fn(*mut Program, *const c_char, *const c_char, c_int, Texts, Texts) -> c_int;

/// The pair of functions that give the size and then the bytes of a result.
struct Getter {
    size: unsafe extern "C" fn(Program, *mut usize) -> c_int,
    bytes: unsafe extern "C" fn(Program, *mut u8) -> c_int,
}

/// The functions of one library, which is never unloaded.
pub struct Nvrtc {
    /// The major and the minor version.
    pub version: (i32, i32),
    create: Create,
    compile: unsafe extern "C" fn(Program, c_int, Texts) -> c_int,
    destroy: unsafe extern "C" fn(*mut Program) -> c_int,
    log: Getter,
    cubin: Getter,
}

impl Nvrtc {
    /// Loads the library at `path`, or of that name on the loader's path.
    pub fn load(path: &Path) -> Result<Self, libloading::Error> {
        // SAFETY: the user or the system names this library as NVRTC. Each type is that of nvrtc.h,
        // and the pointers stay valid because the library is leaked.
        unsafe {
            let library = &*Box::leak(Box::new(Library::new(path)?));
            let version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int =
                *library.get("nvrtcVersion")?;
            let (mut major, mut minor) = (0, 0);
            version(&mut major, &mut minor);
            // NVRTC opens this by name, and some releases do not look beside themselves.
            let builtins = path.with_file_name(format!("libnvrtc-builtins.so.{major}.{minor}"));
            std::mem::forget(Library::new(&builtins));
            let getter = |name: &str| -> Result<_, libloading::Error> {
                let size = *library.get(format!("{name}Size").as_str())?;
                Ok(Getter { size, bytes: *library.get(name)? })
            };
            Ok(Self {
                version: (major, minor),
                create: *library.get("nvrtcCreateProgram")?,
                compile: *library.get("nvrtcCompileProgram")?,
                destroy: *library.get("nvrtcDestroyProgram")?,
                log: getter("nvrtcGetProgramLog")?,
                cubin: getter("nvrtcGetCUBIN")?,
            })
        }
    }

    /// The machine code, if the source compiles, and the log.
    pub fn compile(&self, source: &str, options: &[String]) -> (Option<Vec<u8>>, String) {
        let text = |text: &str| CString::new(text).unwrap_or_default();
        let (source, options): (_, Vec<_>) =
            (text(source), options.iter().map(|option| text(option)).collect());
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        // SAFETY: the strings outlive the calls, each buffer has the size that NVRTC asks for, and
        // the program is used only between its creation and its destruction.
        unsafe {
            let mut program = null_mut();
            if (self.create)(&mut program, source.as_ptr(), null(), 0, null(), null()) != 0 {
                return (None, "the program could not be created".to_owned());
            }
            let status = (self.compile)(program, options.len() as c_int, options.as_ptr());
            let get = |getter: &Getter| {
                let mut size = 0;
                ((getter.size)(program, &mut size) == 0 && size > 0).then_some(())?;
                let mut bytes = vec![0; size];
                ((getter.bytes)(program, bytes.as_mut_ptr()) == 0).then_some(bytes)
            };
            let cubin = if status == 0 { get(&self.cubin) } else { None };
            let log = get(&self.log).unwrap_or_default();
            (self.destroy)(&mut program);
            (cubin, String::from_utf8_lossy(&log).trim_end_matches(['\0', '\n']).to_owned())
        }
    }
}
