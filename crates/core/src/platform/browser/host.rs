//! What the page does for the program. Its twin, which says what each function does, is `web/site/host.js`.

use std::io;

use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = nextTask)]
    pub fn next_task() -> Promise;
    pub fn sleep(milliseconds: f64) -> Promise;

    #[wasm_bindgen(js_name = deviceGibibytes)]
    pub fn device_gibibytes() -> f64;

    #[wasm_bindgen(js_name = startWorker)]
    pub fn start_worker(order: &[u8], shares_files: bool, receive: &Closure<dyn FnMut(Vec<u8>)>) -> u32;
    #[wasm_bindgen(js_name = postToWorker)]
    pub fn post_to_worker(worker: u32, bytes: &[u8]);
    #[wasm_bindgen(js_name = stopWorker)]
    pub fn stop_worker(worker: u32);
    #[wasm_bindgen(js_name = postToPage)]
    pub fn post_to_page(bytes: &[u8]);

    #[wasm_bindgen(js_name = handedFile)]
    pub fn handed_file(name: &str) -> Option<Uint8Array>;
    #[wasm_bindgen(js_name = pickFiles)]
    pub fn pick_files() -> Promise;
    pub fn download(name: &str, bytes: &[u8]);

    #[wasm_bindgen(js_name = storedFile)]
    pub fn stored_file(path: &str) -> Option<Uint8Array>;
    #[wasm_bindgen(js_name = storedPaths)]
    pub fn stored_paths() -> Vec<String>;
    #[wasm_bindgen(js_name = storeFile)]
    pub fn store_file(path: &str, bytes: Option<&[u8]>);
    #[wasm_bindgen(js_name = isLocked)]
    pub fn is_locked(path: &str) -> bool;
    pub fn lock(path: &str) -> bool;
    pub fn unlock(path: &str);

    #[wasm_bindgen(catch)]
    pub fn setting(key: &str) -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(catch, js_name = keepSetting)]
    pub fn keep_setting(key: &str, text: &str) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = copyText)]
    pub fn copy_text(text: &str);
    #[wasm_bindgen(js_name = readClipboard)]
    pub fn read_clipboard();

    #[wasm_bindgen(js_name = showState)]
    pub fn show_state(title: &str, status: &str, message: &str, asks_before_leaving: bool);
    #[wasm_bindgen(js_name = linkTo)]
    pub fn link_to(fragment: &str) -> String;
    #[wasm_bindgen(js_name = forgetLink)]
    pub fn forget_link();
    #[wasm_bindgen(js_name = showFailure)]
    pub fn show_failure(message: &str);
    #[wasm_bindgen(js_name = toggleFullScreen)]
    pub fn toggle_full_screen();
}

/// What was thrown, by its message.
pub fn failed(thrown: JsValue) -> io::Error {
    io::Error::other(String::from(thrown.unchecked_into::<js_sys::Error>().message()))
}
