use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

#[no_mangle]
pub static HAS_WORK: AtomicBool = AtomicBool::new(false);
#[no_mangle]
pub static STOP: AtomicBool = AtomicBool::new(false);
#[no_mangle]
pub static SAVED: AtomicBool = AtomicBool::new(true);

#[no_mangle]
pub extern "C" fn Java_Main_first() {
    while !HAS_WORK.swap(false, Ordering::Acquire) {
        std::thread::sleep(Duration::from_millis(2));
    }
}

#[no_mangle]
pub extern "C" fn Java_Main_second() {
    while !STOP.load(Ordering::Acquire) {
        std::thread::sleep(Duration::from_millis(2));
        if !SAVED.swap(true, Ordering::Acquire) {
            println!("saved");
        }
    }
}
