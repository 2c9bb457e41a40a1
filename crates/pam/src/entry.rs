//! The two functions that PAM calls, and the barrier that keeps a panic from reaching it.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Once;

use ksd_auth::Outcome;
use pam::constants::PamResultCode;
use pam::module::PamHandle;

use crate::arguments::Arguments;
use crate::handle::Pam;
use crate::outcome::{after_panic, result_code};

const WIPED_STACK_BYTES: usize = 64 * 1024;

/// # Safety
///
/// `handle` is a live PAM handle, and `argv` holds `argc` C strings, as libpam promises.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn pam_sm_authenticate(
    handle: *mut PamHandle,
    _flags: c_int,
    argc: c_int,
    argv: *const *const c_char,
) -> c_int {
    static SILENCE: Once = Once::new();
    // The hook belongs to this library's own copy of std, so a Rust host keeps its own.
    // Anything on stderr would send a polkit agent into a loop.
    SILENCE.call_once(|| std::panic::set_hook(Box::new(|_| {})));

    // SAFETY: the handle is live for this call, and no other reference to it is made meanwhile.
    let Some(handle) = (unsafe { handle.as_mut() }) else {
        return PamResultCode::PAM_SYSTEM_ERR as c_int;
    };
    // SAFETY: each of the `argc` pointers is a C string that outlives this call.
    let word = |index| unsafe { CStr::from_ptr(*argv.add(index)) };
    let words: Vec<_> = (0..usize::try_from(argc).unwrap_or(0)).map(word).collect();
    let outcome = behind_barrier(&mut Pam::new(handle), &Arguments::parse(&words));
    zeroize::zeroize_stack::<WIPED_STACK_BYTES>();
    result_code(outcome) as c_int
}

/// PAM requires it of every authentication module. There are no credentials to set.
#[unsafe(no_mangle)]
pub extern "C" fn pam_sm_setcred(
    _handle: *mut PamHandle,
    _flags: c_int,
    _argc: c_int,
    _argv: *const *const c_char,
) -> c_int {
    PamResultCode::PAM_IGNORE as c_int
}

/// Not inlined, so that its frame is among those that are wiped.
#[inline(never)]
fn behind_barrier(pam: &mut Pam, arguments: &Arguments) -> Outcome {
    catch_unwind(AssertUnwindSafe(|| crate::authenticate(pam, arguments)))
        .or_else(|_| catch_unwind(AssertUnwindSafe(|| after_panic(pam, arguments))))
        .unwrap_or(Outcome::Refused)
}
