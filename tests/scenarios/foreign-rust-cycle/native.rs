use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, RwLock};
use std::time::Duration;

static ROUTES: RwLock<u64> = RwLock::new(0);
static STATS: Mutex<u64> = Mutex::new(0);

fn meet() {
    static ARRIVED: AtomicU32 = AtomicU32::new(0);
    ARRIVED.fetch_add(1, Ordering::SeqCst);
    while ARRIVED.load(Ordering::SeqCst) < 2 {
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[no_mangle]
pub extern "C" fn Java_Main_first() {
    let routes = ROUTES.read().unwrap();
    meet();
    *STATS.lock().unwrap() += *routes;
}

#[no_mangle]
pub extern "C" fn Java_Main_second() {
    let stats = STATS.lock().unwrap();
    meet();
    *ROUTES.write().unwrap() += *stats;
}
