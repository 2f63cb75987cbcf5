//! What every call does at the boundary: checks its arguments, stops panics and reports errors.

use std::{
    cell::Cell,
    ffi::{CString, c_char, c_void},
    mem::MaybeUninit,
    panic::{AssertUnwindSafe, catch_unwind},
};

use slotmap::{Key, KeyData};

use crate::error::{Error, Result, require};

/// How a call ended. The object's log is given the cause of a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[must_use]
pub enum HeliodonResult {
    /// It succeeded.
    Ok = 0,
    /// An argument is null, out of range or malformed, or the call is out of order.
    Invalid = 1,
    /// An id outlived the thing that it named.
    StaleHandle = 2,
    /// Something else still uses what was to be changed or removed.
    InUse = 3,
    /// The device lacks something that Heliodon needs.
    Unsupported = 4,
    /// Host or device memory ran out.
    OutOfMemory = 5,
    /// The passes of a frame don't fit together.
    Graph = 6,
    /// A Vulkan call failed.
    Vulkan = 7,
    /// A bug in Heliodon. The object refuses every later call but its destruction.
    Panic = 8,
}

impl From<&Error> for HeliodonResult {
    fn from(error: &Error) -> Self {
        match error {
            Error::Invalid { .. } => Self::Invalid,
            Error::StaleHandle(_) => Self::StaleHandle,
            Error::InUse(_) => Self::InUse,
            Error::Unsupported(_) => Self::Unsupported,
            Error::OutOfMemory(_) => Self::OutOfMemory,
            Error::Graph(_) => Self::Graph,
            Error::Validation(_) | Error::Vulkan(_) => Self::Vulkan,
        }
    }
}

/// Describes a `HeliodonResult`, in a string that is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn heliodon_result_message(result: u32) -> *const c_char {
    let messages = [
        c"success",
        c"invalid argument",
        c"stale handle",
        c"still in use",
        c"unsupported by the device",
        c"out of memory",
        c"inconsistent frame graph",
        c"Vulkan call failed",
        c"internal error",
    ];
    messages.get(result as usize).unwrap_or(&c"unknown result").as_ptr()
}

/// Where an object sends its messages. The object keeps a copy.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HeliodonLog {
    /// Gets each failure's code and cause, and notes with `HELIODON_RESULT_OK`. The text lasts for the call.
    pub write: Option<unsafe extern "C" fn(user: *mut c_void, result: HeliodonResult, text: *const c_char)>,
    /// Passed to `write`.
    pub user: *mut c_void,
}

/// An object's log, and whether a panic may have left the object half changed.
#[derive(Clone, Default)]
pub(super) struct Guard {
    log: HeliodonLog,
    poisoned: Cell<bool>,
}

impl Guard {
    pub fn new(log: Option<&HeliodonLog>) -> Self {
        Self { log: log.copied().unwrap_or_default(), poisoned: false.into() }
    }

    pub fn report(&self, result: HeliodonResult, text: &str) -> HeliodonResult {
        if let (Some(write), Ok(text)) = (self.log.write, CString::new(text.replace('\0', " "))) {
            // SAFETY: the host gave this function and pointer for the purpose.
            unsafe { write(self.log.user, result, text.as_ptr()) };
        }
        result
    }

    pub fn run(&self, body: impl FnOnce() -> Result<()>) -> HeliodonResult {
        if self.poisoned.get() {
            return self.report(HeliodonResult::Panic, "an earlier call on this object panicked: destroy it");
        }
        match catch_unwind(AssertUnwindSafe(body)) {
            Ok(Ok(())) => HeliodonResult::Ok,
            Ok(Err(error)) => self.report((&error).into(), &error.to_string()),
            Err(panic) => {
                self.poisoned.set(true);
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref().copied()).unwrap_or("no message");
                self.report(HeliodonResult::Panic, &format!("internal error: {text}"))
            }
        }
    }
}

/// What an opaque handle points to.
pub(super) trait Object {
    fn guard(&mut self) -> &mut Guard;
}

/// Where a function puts what it makes.
pub(super) type Out<'a, T> = Option<&'a mut MaybeUninit<T>>;

/// Makes an object. After a failure the handle is null.
pub(super) fn create<T>(
    log: Option<&HeliodonLog>,
    out: Out<Option<Box<T>>>,
    make: impl FnOnce(Guard) -> Result<T>,
) -> HeliodonResult {
    Guard::new(log).run(|| {
        let handle = needed(out, "place for the handle")?.write(None);
        *handle = Some(Box::new(make(Guard::new(log))?));
        Ok(())
    })
}

pub(super) fn call<T: Object>(
    object: Option<&mut T>,
    body: impl FnOnce(&mut T) -> Result<()>,
) -> HeliodonResult {
    let Some(object) = object else { return HeliodonResult::Invalid };
    let guard = object.guard().clone();
    let result = guard.run(|| body(object));
    *object.guard() = guard;
    result
}

/// Like [`call`], but it has a value to return, and does nothing without a place for it.
pub(super) fn call_for<T: Object, V>(
    object: Option<&mut T>,
    out: Out<V>,
    body: impl FnOnce(&mut T) -> Result<V>,
) -> HeliodonResult {
    call(object, |object| {
        needed(out, "place for the result")?.write(body(object)?);
        Ok(())
    })
}

pub(super) fn destroy<T: Object>(object: Option<Box<T>>) {
    if let Some(mut object) = object {
        let _ = Guard::new(Some(&object.guard().log)).run(|| {
            drop(object);
            Ok(())
        });
    }
}

pub(super) fn needed<T>(argument: Option<T>, what: &'static str) -> Result<T> {
    argument.ok_or_else(|| Error::Invalid { what, why: "it is null".into() })
}

/// The option that a C constant numbers.
pub(super) fn choose<T: Copy>(options: &[T], value: u32, what: &'static str) -> Result<T> {
    require!((value as usize) < options.len(), what, "{value} is not one of its constants");
    Ok(options[value as usize])
}

/// An id is never 0, so C uses that for none.
pub(super) fn id(key: impl Key) -> u64 {
    key.data().as_ffi()
}

pub(super) fn key<K: Key>(id: u64) -> K {
    KeyData::from_ffi(id).into()
}

/// Borrows a struct whose first field is its size as the caller's header has it.
///
/// # Safety
/// The pointer is null, or good for as many bytes as that field says.
pub(super) unsafe fn tagged<'a, T>(pointer: *const T, what: &'static str) -> Result<&'a T> {
    // SAFETY: as the caller vouches.
    let (size, ours) = (*needed(unsafe { pointer.cast::<usize>().as_ref() }, what)?, size_of::<T>());
    require!(
        size == ours,
        what,
        "its struct_size is {size}, not {ours}: set it, and use this version's header"
    );
    // SAFETY: it is a whole `T`.
    Ok(unsafe { &*pointer })
}

/// Fills a struct whose size the caller has set.
///
/// # Safety
/// As for [`tagged`].
pub(super) unsafe fn fill<T>(
    pointer: *mut T,
    what: &'static str,
    value: impl FnOnce() -> Result<T>,
) -> Result<()> {
    // SAFETY: as the caller vouches; only the size has to be initialised.
    unsafe {
        tagged(pointer.cast::<MaybeUninit<T>>(), what)?;
        pointer.write(value()?);
    }
    Ok(())
}

/// # Safety
/// The pointer is null, or good for `count` elements.
pub(super) unsafe fn array<'a, T>(pointer: *const T, count: usize, what: &'static str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    require!(!pointer.is_null(), what, "the pointer is null, and the count is {count}");
    require!(count <= isize::MAX as usize / size_of::<T>(), what, "no array has {count} elements");
    // SAFETY: as the caller vouches.
    Ok(unsafe { std::slice::from_raw_parts(pointer, count) })
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;

    impl Object for Guard {
        fn guard(&mut self) -> &mut Guard {
            self
        }
    }

    unsafe extern "C" fn collect(user: *mut c_void, _: HeliodonResult, text: *const c_char) {
        // SAFETY: the test passes its string, and the library a C string.
        unsafe { (*user.cast::<String>()).push_str(&CStr::from_ptr(text).to_string_lossy()) };
    }

    #[test]
    fn a_panic_becomes_a_result_and_retires_the_object() {
        let mut text = String::new();
        let mut object =
            Guard::new(Some(&HeliodonLog { write: Some(collect), user: (&raw mut text).cast() }));
        assert_eq!(call(Some(&mut object), |_| panic!("a bug")), HeliodonResult::Panic);
        assert_eq!(call(Some(&mut object), |_| Ok(())), HeliodonResult::Panic);
        assert!(text.starts_with("internal error: a bug") && text.ends_with("destroy it"), "{text}");
    }
}
