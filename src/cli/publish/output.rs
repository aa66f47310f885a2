//! Writes into the folder of artifacts: whole files only, and never through a link.

use crate::cli::inputs::Found;
use flate2::Compression;
use flate2::write::GzEncoder;
use std::fs::{self, File};
use std::io;
use std::path::Path;

/// Replaces the file `name` below `folder`, once `fill` has written all of it. A link on the way is replaced too.
pub fn write(
    folder: &Path,
    name: &str,
    is_private: bool,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<()> {
    let mut parent = folder.to_owned();
    for part in Path::new(name).parent().into_iter().flatten() {
        parent.push(part);
        make_folder(&parent)?;
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_private { 0o600 } else { 0o666 }));
    // The error would name the temporary file, which tells the user nothing.
    let mut file = builder.prefix(".gatherscope-").tempfile_in(parent).map_err(|error| error.kind())?;
    fill(file.as_file_mut())?;
    file.as_file().sync_all()?;
    file.persist(folder.join(name))?;
    Ok(())
}

fn make_folder(path: &Path) -> io::Result<()> {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => Ok(()),
        Ok(metadata) if metadata.is_symlink() => fs::remove_file(path).and_then(|()| fs::create_dir(path)),
        _ => fs::create_dir(path),
    }
}

pub fn pack(files: Vec<Found>, archive: &mut File) -> io::Result<()> {
    let mut tar = tar::Builder::new(GzEncoder::new(archive, Compression::fast()));
    tar.follow_symlinks(false);
    for file in files {
        tar.append_path_with_name(file.path.clone(), file.into_input().name)?;
    }
    tar.into_inner()?.finish().map(drop)
}
