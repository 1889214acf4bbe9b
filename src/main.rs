//! The `teralife` program.

fn main() -> std::process::ExitCode {
    // Outside a desktop, Mesa's layer for choosing a GPU prints Wayland errors. We choose our own.
    if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
        // SAFETY: no other thread has started yet.
        unsafe { std::env::set_var("NODEVICE_SELECT", "1") };
    }
    teralife_cli::main()
}
