//! Translates each WGSL file in a folder to MSL and HLSL, as wgpu does for Metal and for DX12 with FXC.

use std::error::Error;
use std::fs;
use std::path::Path;

use naga::back::{hlsl, msl};
use naga::valid::{Capabilities, ValidationFlags, Validator};

type Result = std::result::Result<(), Box<dyn Error>>;

fn main() -> Result {
    let folder = std::env::args_os().nth(1).ok_or("usage: translate FOLDER")?;
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "wgsl"));
    for path in &paths {
        translate(path).map_err(|error| format!("{}: {error}", path.display()))?;
    }
    println!("{} shaders are translated to MSL and HLSL", paths.len());
    Ok(())
}

fn translate(path: &Path) -> Result {
    let module = naga::front::wgsl::parse_str(&fs::read_to_string(path)?)?;
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module)?;

    // Every Mac with macOS 11 has this version.
    let options = msl::Options { lang_version: (2, 3), ..Default::default() };
    let (text, translation) = msl::write_string(&module, &info, &options, &Default::default())?;
    translation.entry_point_names.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
    fs::write(path.with_extension("metal"), text)?;

    let (mut text, options, pipeline) = (String::new(), Default::default(), Default::default());
    let reflection = hlsl::Writer::new(&mut text, &options, &pipeline).write(&module, &info, None)?;
    reflection.entry_point_names.into_iter().collect::<std::result::Result<Vec<_>, _>>()?;
    Ok(fs::write(path.with_extension("hlsl"), text)?)
}
