use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

static LOCKED: AtomicBool = AtomicBool::new(true);

#[no_mangle]
pub extern "C" fn Java_Main_first() {
    while LOCKED.swap(true, Ordering::Acquire) {
        std::thread::sleep(Duration::from_millis(2));
    }
    LOCKED.store(false, Ordering::Release);
}
