// Added to the end of the user's crate: see glue_c.inc. Rust's own way to pass arguments is not fixed, so each function
// is reached through one with C's, which has its name and into which it is usually inlined.

#[allow(warnings)]
mod baretick {
    pub use ::core::mem::transmute as same;

    #[repr(C)]
    pub struct Entry(pub *const (), pub extern "C" fn());
    unsafe impl Sync for Entry {}
    #[repr(C)]
    pub struct Slice(*mut u8, usize);

    pub extern "C" fn empty() {}

    pub unsafe fn slice<'a, T>(given: Slice) -> &'a mut [T] {
        ::core::slice::from_raw_parts_mut(given.0.cast(), given.1)
    }
    pub unsafe fn text<'a>(given: Slice) -> &'a mut str {
        ::core::str::from_utf8_unchecked_mut(slice(given))
    }
    // A String, a Vec or a slice lives until the next call, which so pays for freeing it.
    pub unsafe fn keep<R: AsRef<[T]>, T>(room: *mut [usize; 4], returned: R) -> Slice {
        let kept = room.cast::<R>();
        if ::core::mem::replace(&mut (*room)[3], 1) == 1 {
            kept.drop_in_place();
        }
        kept.write(returned);
        Slice((*kept).as_ref().as_ptr() as *mut u8, (*kept).as_ref().len())
    }
}

#[allow(unused_macros)]
macro_rules! baretick_exists {
    ($type_name:ident, $f:path) => {
        #[allow(warnings)]
        const _: () = {
            fn baretick_probe<$type_name>(_: $type_name) {}
            #[used]
            static BARETICK_PROBE: fn() = || baretick_probe($f);
        };
    };
}

#[allow(unused_macros)]
macro_rules! baretick_entry {
    ($export:meta, $symbol:ident, $name:ident($($given:tt)*) -> $returned:ty, $call:expr) => {
        #[allow(warnings)]
        mod $symbol {
            use crate::baretick;
            static mut ROOM: [usize; 4] = [0; 4];
            unsafe fn baretick_keep<R: AsRef<[T]>, T>(returned: R) -> baretick::Slice {
                baretick::keep(::core::ptr::addr_of_mut!(ROOM), returned)
            }
            pub unsafe extern "C" fn $name($($given)*) -> $returned {
                $call
            }
        }
        #[allow(warnings)]
        #[$export]
        pub static $symbol: baretick::Entry = baretick::Entry($symbol::$name as *const (), baretick::empty);
    };
}
