//! Embeds every `rules/<component>/<id>.toml`, so that adding a rule is adding a file, and the built page.
//! It also tells the tests whether the real bundles are at hand.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut paths = Vec::new();
    for folder in fs::read_dir("rules")? {
        if let Ok(files) = fs::read_dir(folder?.path()) {
            paths.extend(files.flatten().map(|file| file.path()));
        }
    }
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "toml"));
    paths.sort();
    let mut table = String::from("&[");
    for path in paths {
        table += &format!("({:?}, {:?}),\n", path.display().to_string(), fs::read_to_string(&path)?);
    }
    let out = env::var("OUT_DIR").map_err(io::Error::other)?;
    look_for_real_bundles(Path::new(&out))?;
    fs::write(Path::new(&out).join("rules.rs"), table + "]")?;
    fs::write(Path::new(&out).join("viewer.html"), page()?)
}

/// The viewer that `publish` writes. A build without it, such as `cargo install`, embeds nothing.
fn page() -> io::Result<Vec<u8>> {
    println!("cargo::rerun-if-env-changed=GATHERSCOPE_PAGE");
    let Ok(path) = env::var("GATHERSCOPE_PAGE") else { return Ok(Vec::new()) };
    println!("cargo::rerun-if-changed={path}");
    fs::read(path)
}

/// Sets `cfg(has_shared)`. Without it, the tests on real bundles are ignored.
fn look_for_real_bundles(out: &Path) -> io::Result<()> {
    println!("cargo::rustc-check-cfg=cfg(has_shared)");
    let bundles = env::current_dir()?.join("../shared/bundles");
    if bundles.is_dir() {
        println!("cargo::rustc-cfg=has_shared");
        println!("cargo::rerun-if-changed=../shared/bundles");
    } else {
        // Only tests depend on this, so a file system without links must not fail the build.
        _ = rerun_when_it_appears(&bundles, &out.join("watched"));
    }
    Ok(())
}

/// Cargo rebuilds every time if a watched path is missing. In a watched folder, though, it skips a dangling link,
/// and sees the link as new once its target exists.
#[cfg(unix)]
fn rerun_when_it_appears(path: &Path, folder: &Path) -> io::Result<()> {
    _ = fs::remove_dir_all(folder);
    fs::create_dir(folder)?;
    // File times are coarse, and the link has to be newer than the start of this script.
    std::thread::sleep(std::time::Duration::from_millis(20));
    std::os::unix::fs::symlink(path, folder.join("link"))?;
    fs::File::open(folder)?.set_modified(std::time::UNIX_EPOCH)?;
    println!("cargo::rerun-if-changed={}", folder.display());
    Ok(())
}

#[cfg(not(unix))]
fn rerun_when_it_appears(_: &Path, _: &Path) -> io::Result<()> {
    Ok(())
}
