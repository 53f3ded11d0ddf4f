//! How long the program's allocator keeps the memory that is freed.

/// Each training step frees what the next one allocates. mimalloc would give that memory back to
/// the system after a second, and clearing it again takes a tenth of the step. Without the
/// `mimalloc` feature this does nothing.
pub fn keep_freed_memory() {
    #[cfg(feature = "mimalloc")]
    {
        // This is `mi_option_purge_delay`, which the bindings do not name.
        const PURGE_DELAY_MS: libmimalloc_sys::mi_option_t = 15;
        static ONCE: std::sync::Once = std::sync::Once::new();
        // SAFETY: this stores one integer, and the allocator works with the old value or the new.
        ONCE.call_once(|| unsafe {
            libmimalloc_sys::mi_option_set_default(PURGE_DELAY_MS, 60_000)
        });
    }
}
