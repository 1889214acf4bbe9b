//! Gives the program for Windows its icon, its version and its manifest.

fn main() {
    println!("cargo::rerun-if-changed=packaging/windows");
    if std::env::var_os("CARGO_CFG_WINDOWS").is_none() || std::env::var_os("CARGO_FEATURE_WINDOW").is_none() {
        return;
    }
    let mut resource = winresource::WindowsResource::new();
    resource.set("ProductName", "Teralife").set("FileDescription", "Teralife");
    resource.set_icon("packaging/windows/teralife.ico").set_manifest_file("packaging/windows/teralife.manifest");
    // The program works without them, so a toolchain with no compiler of resources can still build it.
    if let Err(error) = resource.compile() {
        println!("cargo::warning=the program gets no icon and no manifest: {error}");
    }
}
