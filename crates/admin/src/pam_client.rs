//! The application's side of PAM: enough to have a password checked.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use anyhow::{Result, ensure};
use ksd_auth::Secret;
use nix::libc;

const SUCCESS: c_int = 0;
const CONVERSATION_ERROR: c_int = 19;
const PROMPT_ECHO_OFF: c_int = 1;
const PROMPT_ECHO_ON: c_int = 2;

pub enum Message<'a> {
    Question(&'a str),
    Text(&'a str),
}

/// Answers a question, or gives up on it with `None`. What it returns for a text is ignored.
type Conversation<'a> = Box<dyn FnMut(Message) -> Option<Secret> + 'a>;

pub struct Transaction<'a> {
    handle: *mut c_void,
    conversation: *mut Conversation<'a>,
}

impl<'a> Transaction<'a> {
    /// With `stacks`, the service's file is looked for there and not in /etc/pam.d.
    pub fn start(
        service: &str,
        user: &str,
        stacks: Option<&Path>,
        conversation: impl FnMut(Message) -> Option<Secret> + 'a,
    ) -> Result<Self> {
        let (service, user) = (CString::new(service)?, CString::new(user)?);
        let stacks = stacks
            .map(|path| CString::new(path.as_os_str().as_bytes()))
            .transpose()?;
        let mut transaction = Self {
            handle: ptr::null_mut(),
            conversation: Box::into_raw(Box::new(Box::new(conversation) as Conversation)),
        };
        let callback = PamConv {
            converse,
            data: transaction.conversation.cast(),
        };
        let stacks = stacks.as_deref().map_or(ptr::null(), CStr::as_ptr);
        // SAFETY: libpam copies the strings and `callback`; the closure lives as long as the handle.
        let status = unsafe {
            pam_start_confdir(
                service.as_ptr(),
                user.as_ptr(),
                &callback,
                stacks,
                &mut transaction.handle,
            )
        };
        ensure!(status == SUCCESS, "PAM could not start (error {status})");
        Ok(transaction)
    }

    pub fn authenticate(&mut self) -> bool {
        // SAFETY: the handle is live until drop.
        unsafe { pam_authenticate(self.handle, 0) == SUCCESS }
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        // SAFETY: pam_end takes a live or null handle, and nothing calls the closure afterwards.
        unsafe {
            pam_end(self.handle, SUCCESS);
            drop(Box::from_raw(self.conversation));
        }
    }
}

#[repr(C)]
struct PamMessage {
    style: c_int,
    text: *const c_char,
}

#[repr(C)]
struct PamResponse {
    text: *mut c_char,
    unused: c_int,
}

#[repr(C)]
struct PamConv {
    converse: unsafe extern "C" fn(
        c_int,
        *const *const PamMessage,
        *mut *mut PamResponse,
        *mut c_void,
    ) -> c_int,
    data: *mut c_void,
}

#[link(name = "libpam.so.0", modifiers = "+verbatim", kind = "dylib")]
unsafe extern "C" {
    fn pam_start_confdir(
        service: *const c_char,
        user: *const c_char,
        conversation: *const PamConv,
        directory: *const c_char,
        handle: *mut *mut c_void,
    ) -> c_int;
    fn pam_authenticate(handle: *mut c_void, flags: c_int) -> c_int;
    fn pam_end(handle: *mut c_void, status: c_int) -> c_int;
}

unsafe extern "C" fn converse(
    count: c_int,
    messages: *const *const PamMessage,
    responses: *mut *mut PamResponse,
    data: *mut c_void,
) -> c_int {
    // SAFETY: `data` is the closure from `start`, and libpam makes one call at a time.
    let conversation = unsafe { &mut *data.cast::<Conversation>() };
    let mut answers = Vec::new();
    for index in 0..usize::try_from(count).unwrap_or(0) {
        // SAFETY: libpam passes `count` messages, each with a C string.
        let (style, text) = unsafe {
            let message = &**messages.add(index);
            (
                message.style,
                CStr::from_ptr(message.text).to_string_lossy(),
            )
        };
        if style != PROMPT_ECHO_OFF && style != PROMPT_ECHO_ON {
            conversation(Message::Text(&text));
            answers.push(Secret::new(b""));
        } else if let Some(answer) = conversation(Message::Question(&text)) {
            answers.push(answer);
        } else {
            return CONVERSATION_ERROR;
        }
    }
    // SAFETY: the array has a place for each answer, strndup reads no more than an answer's bytes,
    // and libpam frees both.
    unsafe {
        let array = libc::calloc(answers.len(), size_of::<PamResponse>()).cast::<PamResponse>();
        if array.is_null() {
            return CONVERSATION_ERROR;
        }
        for (index, answer) in answers.iter().map(Secret::bytes).enumerate() {
            (*array.add(index)).text = libc::strndup(answer.as_ptr().cast(), answer.len());
        }
        *responses = array;
    }
    SUCCESS
}
