//! Usage: holders LOCK BLOCK...
//! As holders.cpp, for the locks of Rust's standard library.
use std::io::Read;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, RwLock};
use std::thread;
use std::time::Duration;

static ARRIVALS: AtomicUsize = AtomicUsize::new(0);
static NEVER: AtomicBool = AtomicBool::new(false);
static TAKEN: Mutex<u64> = Mutex::new(0);
static GUARDED: Mutex<u64> = Mutex::new(0);
static UNSIGNALLED: Condvar = Condvar::new();

#[inline(always)]
fn block<const WAY: u8>() {
    ARRIVALS.fetch_add(1, SeqCst);
    match WAY {
        0 => {
            let (mut silent, _other_end) = UnixStream::pair().unwrap();
            drop(silent.read(&mut [0]));
        }
        1 => thread::sleep(Duration::from_secs(100000)),
        2 => *TAKEN.lock().unwrap() += 1,
        _ => drop(UNSIGNALLED.wait(GUARDED.lock().unwrap())),
    }
}

#[inline(never)]
fn blocks<const WAY: u8>() {
    block::<WAY>()
}

fn start<T: Sync>(name: String, role: fn(&'static T), lock: &'static T) {
    let before = ARRIVALS.load(SeqCst);
    thread::Builder::new().name(name).spawn(move || role(lock)).unwrap();
    while ARRIVALS.load(SeqCst) == before {
        thread::sleep(Duration::from_micros(100));
    }
}

/// A module with the roles for one lock. `$take` is how they take it, and `$take_alone` how a waiter does.
macro_rules! stage {
    ($name:ident, $lock:ident, $guard:ident, $take:ident, $take_alone:ident) => {
        mod $name {
            use super::*;
            type Lock = &'static $lock<u64>;
            type Guard = std::sync::$guard<'static, u64>;

            fn new_lock() -> Lock {
                Box::leak(Box::new($lock::new(0)))
            }

            #[inline(never)]
            fn takes(lock: Lock) -> Guard {
                lock.$take().unwrap()
            }

            #[inline(never)]
            fn releases(guard: Guard) {
                NEVER.store(*guard > 0, SeqCst);
            }

            fn holds<const WAY: u8>(lock: Lock) {
                let _guard = lock.$take().unwrap();
                block::<WAY>();
            }

            fn holds_around_call<const WAY: u8>(lock: Lock) {
                let _guard = lock.$take().unwrap();
                blocks::<WAY>();
            }

            fn holds_through_wrappers<const WAY: u8>(lock: Lock) {
                let guard = takes(lock);
                block::<WAY>();
                releases(guard);
            }

            fn holds_if_needed<const WAY: u8>(lock: Lock) {
                let _guard = (!NEVER.load(SeqCst)).then(|| takes(lock));
                blocks::<WAY>();
            }

            fn holds_and_prints<const WAY: u8>(lock: Lock) {
                let guard = lock.$take().unwrap();
                blocks::<WAY>();
                println!("{}", format!("{:?}", vec![*guard; 3]));
            }

            fn has_used_it<const WAY: u8>(lock: Lock) {
                releases(takes(lock));
                block::<WAY>();
                NEVER.store(lock.is_poisoned(), SeqCst);
            }

            fn will_use_it<const WAY: u8>(lock: Lock) {
                block::<WAY>();
                drop(lock.$take());
            }

            fn did_not_need_it<const WAY: u8>(lock: Lock) {
                let _guard = NEVER.load(SeqCst).then(|| takes(lock));
                block::<WAY>();
            }

            #[inline(never)]
            fn drops_it<const WAY: u8>(lock: Lock, guard: Guard) -> Guard {
                drop(guard);
                block::<WAY>();
                lock.$take().unwrap()
            }

            fn callee_drops_it<const WAY: u8>(lock: Lock) {
                drop(drops_it::<WAY>(lock, takes(lock)));
            }

            fn wrapper_will_take_it<const WAY: u8>(lock: Lock) {
                blocks::<WAY>();
                drop(takes(lock));
            }

            fn holds_another<const WAY: u8>(lock: Lock) {
                let _guard = takes(new_lock());
                block::<WAY>();
                NEVER.store(lock.is_poisoned(), SeqCst);
            }

            fn waits(lock: Lock) {
                ARRIVALS.fetch_add(1, SeqCst);
                *lock.$take_alone().unwrap() += 1;
            }

            fn cast<const WAY: u8>(leaked: Lock, held: &mut Vec<Lock>) {
                for role in [
                    has_used_it::<WAY>,
                    will_use_it::<WAY>,
                    did_not_need_it::<WAY>,
                    callee_drops_it::<WAY>,
                    wrapper_will_take_it::<WAY>,
                    holds_another::<WAY>,
                ] {
                    start("bystander".into(), role, leaked);
                }
                for role in [
                    holds::<WAY>,
                    holds_around_call::<WAY>,
                    holds_through_wrappers::<WAY>,
                    holds_if_needed::<WAY>,
                    holds_and_prints::<WAY>,
                ] {
                    held.push(new_lock());
                    start(format!("holder-{}", held.len()), role, held[held.len() - 1]);
                }
            }

            pub fn stage(ways: &[String]) {
                let (leaked, mut held) = (new_lock(), Vec::new());
                for way in ways {
                    match way.as_str() {
                        "read" => cast::<0>(leaked, &mut held),
                        "sleep" => cast::<1>(leaked, &mut held),
                        "mutex" => cast::<2>(leaked, &mut held),
                        _ => cast::<3>(leaked, &mut held),
                    }
                }
                std::mem::forget(takes(leaked));
                start("waiter-leaked".into(), waits, leaked);
                for (i, lock) in held.into_iter().enumerate() {
                    start(format!("waiter-{}", i + 1), waits, lock);
                }
            }
        }
    };
}

stage!(mutex, Mutex, MutexGuard, lock, lock);
stage!(reader, RwLock, RwLockReadGuard, read, write);
stage!(writer, RwLock, RwLockWriteGuard, write, write);

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    std::mem::forget(TAKEN.lock());
    match arguments[1].as_str() {
        "Mutex" => mutex::stage(&arguments[2..]),
        "RwLockReader" => reader::stage(&arguments[2..]),
        _ => writer::stage(&arguments[2..]),
    }
    thread::sleep(Duration::from_millis(100));
    println!("READY");
    loop {
        thread::park();
    }
}
