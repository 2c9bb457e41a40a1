//! Safe methods on the PAM handle.

#![allow(unsafe_code)]

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};

use ksd_auth::log::Line;
use ksd_auth::{Caller, Captured, Event, Fault, Secret};
use pam::constants::{PAM_PROMPT_ECHO_OFF, PAM_TEXT_INFO, PamResultCode};
use pam::conv::Conv;
use pam::items::{self, Item, ItemType};
use pam::module::PamHandle;

const CAPTURED: &str = "pam_ksd_captured";

type Kept = Cell<Option<Captured>>;

#[link(name = "pam")]
unsafe extern "C" {
    fn pam_get_authtok(
        handle: *mut PamHandle,
        item: c_int,
        token: *mut *const c_char,
        prompt: *const c_char,
    ) -> c_int;
    fn pam_set_item(handle: *mut PamHandle, item: c_int, value: *const c_void) -> c_int;
    fn pam_syslog(handle: *const PamHandle, priority: c_int, format: *const c_char, ...);
}

pub struct Pam<'a>(&'a mut PamHandle);

impl<'a> Pam<'a> {
    pub fn new(handle: &'a mut PamHandle) -> Self {
        Self(handle)
    }

    pub fn caller(&self) -> Caller {
        Caller {
            user: self.text::<items::User>(),
            service: self.text::<items::Service>(),
            tty: self.text::<items::Tty>(),
            remote_host: self.text::<items::RHost>(),
        }
    }

    /// Has PAM prompt for the user's name, if the host gave none.
    pub fn caller_asking_for_user(&mut self) -> Caller {
        // Without a name nobody is enrolled, and the next module reports the failure.
        let _ = self.0.get_user(None);
        self.caller()
    }

    /// The password that some module has already obtained.
    pub fn password(&self) -> Option<Secret> {
        let token = self.0.get_item::<items::AuthTok>().ok()??;
        Some(Secret::new(token.as_bytes()))
    }

    /// With PAM's usual prompt. The modules below then find the password and do not ask again.
    pub fn ask_for_password(&mut self) -> Option<Secret> {
        let mut token = std::ptr::null();
        let item = ItemType::AuthTok as c_int;
        // SAFETY: the handle is live, `token` can be written, and a null prompt means the default.
        let status = unsafe { pam_get_authtok(self.0, item, &mut token, std::ptr::null()) };
        self.password()
            .filter(|_| status == PamResultCode::PAM_SUCCESS as c_int)
    }

    /// If PAM cannot keep it, the modules below find the password wrong.
    pub fn set_password(&mut self, password: &Secret) {
        let text = CString::new(password.bytes()).unwrap_or_default();
        // SAFETY: the handle is live, and libpam copies the C string.
        unsafe { pam_set_item(self.0, ItemType::AuthTok as c_int, text.as_ptr().cast()) };
    }

    /// A hidden prompt that leaves PAM's password as it is.
    pub fn ask(&self, label: &str) -> Option<Secret> {
        let conversation = self.0.get_item::<Conv>().ok()??;
        let answer = conversation.send(PAM_PROMPT_ECHO_OFF, label).ok()??;
        Some(Secret::new(answer.as_bytes()))
    }

    /// Notices are sent despite PAM_SILENT, which sudo always sets: each is one that the user
    /// needs in order to get in, or has a right to.
    pub fn deliver(&self, event: &Event) {
        match event {
            Event::Log(line) => self.log(line),
            Event::Tell(notice) => {
                if let Ok(Some(conversation)) = self.0.get_item::<Conv>() {
                    // A host that shows no messages can still ask the question that follows.
                    let _ = conversation.send(PAM_TEXT_INFO, &notice.to_string());
                }
            }
        }
    }

    pub fn log_fault(&self, fault: &Fault) {
        self.log(&Line::fault(fault));
    }

    /// If PAM cannot keep it, the typing counts as not seen.
    pub fn keep_captured(&mut self, captured: Captured) {
        let _ = self
            .0
            .set_data(CAPTURED, Box::<Kept>::new(Some(captured).into()));
    }

    pub fn take_captured(&mut self) -> Option<Captured> {
        // SAFETY: only `keep_captured` stores anything under this name, and always a `Kept`.
        unsafe { self.0.get_data::<Kept>(CAPTURED) }.ok()?.take()
    }

    fn log(&self, line: &Line) {
        let text = CString::new(line.text.as_str()).unwrap_or_default();
        // SAFETY: the handle is live, and the format takes the one C string that follows it.
        unsafe {
            pam_syslog(
                self.0,
                line.priority as c_int,
                c"%s".as_ptr(),
                text.as_ptr(),
            )
        }
    }

    fn text<'s, T>(&'s self) -> String
    where
        T: Item<'s> + std::ops::Deref<Target = &'s CStr>,
    {
        let item = self.0.get_item::<T>().ok().flatten();
        item.map(|text| text.to_string_lossy().into_owned())
            .unwrap_or_default()
    }
}
