//! Building what users install: this platform's archive, the wheel, and on Linux a `.deb`.

use std::env::consts::{ARCH, EXE_SUFFIX, OS};
use std::path::{Path, PathBuf};

use xshell::{Shell, cmd};

use crate::{Result, licences, shell, tools};

pub const FOLDER: &str = "target/dist";
const VERSION: &str = env!("CARGO_PKG_VERSION");

/// Each shell, with the name and the folder under which it looks for completions on Debian.
const COMPLETIONS: [[&str; 3]; 4] = [
    ["bash", "teralife", "bash-completion/completions"],
    ["zsh", "_teralife", "zsh/vendor-completions"],
    ["fish", "teralife.fish", "fish/vendor_completions.d"],
    ["powershell", "teralife.ps1", "teralife"],
];

pub fn all() -> Result {
    let shell = shell()?;
    shell.remove_path(FOLDER)?;
    let folder = shell.create_dir(FOLDER)?;
    cmd!(shell, "cargo build --locked --release").run()?;
    let program = shell.current_dir().join(format!("target/release/teralife{EXE_SUFFIX}"));
    let notices = licences::of_dependencies(&shell)?;
    let work = shell.create_temp_dir()?;

    let name = format!("teralife-{VERSION}-{OS}-{ARCH}");
    let root = work.path().join(&name);
    lay_out(&shell, &program, &notices, &root)?;
    archive(&shell, work.path(), &name, &folder)?;
    if OS == "linux" && tools::has(&shell, "dpkg-shlibdeps", &["--version"]) {
        deb(&shell, &root, work.path(), &folder)?;
    }
    wheel(&shell, &notices, &folder)?;
    for file in shell.read_dir(folder)? {
        println!("{}", file.display());
    }
    Ok(())
}

/// Fills the folder that the archive holds.
fn lay_out(shell: &Shell, program: &Path, notices: &str, root: &Path) -> Result {
    for document in ["README.md", "CHANGELOG.md", "ARCHITECTURE.md", "LICENSE-MIT", "LICENSE-APACHE"] {
        copy(shell, document, root.join(document))?;
    }
    copy_folder(shell, Path::new("docs"), &root.join("docs"))?;
    shell.write_file(root.join(licences::FILE), notices)?;
    for [kind, name, _] in COMPLETIONS {
        let script = cmd!(shell, "{program} completions {kind}").output()?.stdout;
        shell.write_file(root.join("completions").join(name), script)?;
    }
    let pages = shell.create_dir(root.join("man"))?;
    cmd!(shell, "{program} man-pages {pages}").run()?;

    if OS != "macos" {
        return copy(shell, program, root.join(format!("teralife{EXE_SUFFIX}")));
    }
    let bundle = root.join("Teralife.app");
    copy(shell, program, bundle.join("Contents/MacOS/teralife"))?;
    copy(shell, "packaging/macos/teralife.icns", bundle.join("Contents/Resources/teralife.icns"))?;
    let info = shell.read_file("packaging/macos/Info.plist")?.replace("@VERSION@", VERSION);
    shell.write_file(bundle.join("Contents/Info.plist"), info)?;
    // macOS calls a bundle damaged unless it has a signature, if only one without a name.
    cmd!(shell, "codesign --force --sign - {bundle}").run()?;
    Ok(cmd!(shell, "ln -s Teralife.app/Contents/MacOS/teralife {root}/teralife").run()?)
}

fn archive(shell: &Shell, parent: &Path, name: &str, folder: &Path) -> Result {
    let (python, kind) = (tools::SYSTEM_PYTHON, if OS == "windows" { "zip" } else { "gztar" });
    let script = "import shutil, sys; shutil.make_archive(*sys.argv[1:])";
    Ok(cmd!(shell, "{python} -c {script} {folder}/{name} {kind} {parent} {name}").run()?)
}

/// Moves the archive's files to their places on Debian.
fn deb(shell: &Shell, root: &Path, work: &Path, folder: &Path) -> Result {
    let tree = work.join("deb");
    let (program, share) = (tree.join("usr/bin/teralife"), tree.join("usr/share"));
    copy(shell, root.join("teralife"), &program)?;
    copy_folder(shell, &root.join("man"), &share.join("man/man1"))?;
    cmd!(shell, "gzip -9nr {share}/man").run()?;
    for [_, name, place] in COMPLETIONS {
        copy(shell, root.join("completions").join(name), share.join(place).join(name))?;
    }
    for part in ["teralife", "man", "completions"] {
        shell.remove_path(root.join(part))?;
    }
    copy_folder(shell, root, &share.join("doc/teralife"))?;
    copy(shell, "LICENSE-MIT", share.join("doc/teralife/copyright"))?;
    copy(shell, "packaging/linux/teralife.desktop", share.join("applications/teralife.desktop"))?;
    copy(shell, "packaging/linux/teralife.xml", share.join("mime/packages/teralife.xml"))?;
    copy(shell, "web/site/glider.svg", share.join("icons/hicolor/scalable/apps/teralife.svg"))?;

    let mut control = shell.read_file("packaging/linux/control")?;
    // dpkg-shlibdeps works only beside this file.
    shell.write_file(work.join("debian/control"), "")?;
    let _in_work = shell.push_dir(work);
    let libraries = cmd!(shell, "dpkg-shlibdeps -O {program}").ignore_stderr().read()?;
    let size = cmd!(shell, "du -sk --apparent-size {tree}").read()?;
    for (blank, value) in [
        ("@VERSION@", VERSION),
        ("@ARCHITECTURE@", &cmd!(shell, "dpkg --print-architecture").read()?),
        ("@LIBRARIES@", libraries.trim_start_matches("shlibs:Depends=")),
        ("@SIZE@", size.split_whitespace().next().unwrap_or_default()),
    ] {
        control = control.replace(blank, value);
    }
    shell.write_file(tree.join("DEBIAN/control"), control)?;
    cmd!(shell, "chmod -R u=rwX,go=rX {tree}").run()?;
    Ok(cmd!(shell, "dpkg-deb --root-owner-group --build {tree} {folder}").run()?)
}

fn wheel(shell: &Shell, notices: &str, folder: &Path) -> Result {
    // A wheel can take licences only from beside its project.
    shell.write_file(Path::new("python/licences").join(licences::FILE), notices)?;
    for licence in ["LICENSE-MIT", "LICENSE-APACHE"] {
        shell.copy_file(licence, "python/licences")?;
    }
    let python = tools::python(shell)?;
    let built = cmd!(shell, "{python} -m maturin build --locked --release -m python/Cargo.toml --out {folder}").run();
    shell.remove_path("python/licences")?;
    Ok(built?)
}

/// Installs the `.deb` and the wheel outside the checkout, and has each run a world and write a picture.
pub fn try_out() -> Result {
    all()?;
    let shell = shell()?;
    let packages = shell.read_dir(FOLDER)?;
    let with = |extension: &str| -> Result<&PathBuf> {
        let found = packages.iter().find(|file| file.extension().is_some_and(|own| own == extension));
        Ok(found.ok_or(format!("there is no .{extension}"))?)
    };
    let (deb, wheel, tests) = (with("deb")?, with("whl")?, shell.current_dir().join("python/tests"));
    let outside = shell.create_temp_dir()?;
    shell.change_dir(outside.path());

    cmd!(shell, "dpkg-deb --extract {deb} .").run()?;
    cmd!(shell, "desktop-file-validate usr/share/applications/teralife.desktop").run()?;
    cmd!(shell, "usr/bin/teralife run acorn -n 5206 -o deb.png").run()?;
    cmd!(shell, "python3 -m venv venv").run()?;
    cmd!(shell, "venv/bin/pip install --quiet {wheel} pytest matplotlib").run()?;
    let script = "import teralife; world = teralife.World.open('acorn'); world.step(5206); world.save('wheel.png')";
    cmd!(shell, "venv/bin/python -c {script}").run()?;
    if shell.read_binary_file("deb.png")? != shell.read_binary_file("wheel.png")? {
        return Err("the .deb and the wheel have written different pictures".into());
    }
    Ok(cmd!(shell, "venv/bin/pytest --quiet {tests}").run()?)
}

fn copy(shell: &Shell, from: impl AsRef<Path>, to: impl AsRef<Path>) -> Result {
    shell.create_dir(to.as_ref().parent().ok_or("a file is in a folder")?)?;
    Ok(shell.copy_file(from, to)?)
}

fn copy_folder(shell: &Shell, from: &Path, to: &Path) -> Result {
    for entry in shell.read_dir(from)? {
        let place = to.join(entry.file_name().unwrap_or_default());
        if entry.is_dir() { copy_folder(shell, &entry, &place)? } else { copy(shell, entry, place)? }
    }
    Ok(())
}
