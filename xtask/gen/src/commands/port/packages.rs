//! The packages that the files are in, as cargo describes them.

use std::path::Path;

use quote::ToTokens;
use semver::{Version, VersionReq};

use super::entries::mentions;
use super::files::File;
use crate::error::Error;
use crate::io::cargo::{Metadata, Package};
use crate::io::disk::identity;
use crate::io::folders::from_current_folder;

/// The version of k8s-openapi that we build on.
pub const K8S_OPENAPI: &str = "0.29";

/// The crates that a user shares with crdsmith, each with the version that we build on.
const SHARED: [(&str, &str); 4] = [
    ("kube", "5"),
    ("kube-core", "5"),
    ("k8s-openapi", K8S_OPENAPI),
    ("schemars", "1"),
];

/// The workspaces that have a kind.
pub struct Packages {
    pub workspaces: Vec<Metadata>,
}

impl Packages {
    /// It fails if a package with a kind is on other versions than ours.
    pub fn around(files: &[File]) -> Result<Self, Error> {
        let mut packages = Self {
            workspaces: Vec::new(),
        };
        let names = ["CustomResource", "custom_resource"];
        let has_kind = |file: &&File| mentions(file.source.syntax.to_token_stream(), &names);
        for file in files.iter().filter(has_kind) {
            let Some(folder) = package_folder(&file.path) else {
                continue;
            };
            if packages.of(&file.path).is_none() {
                packages.workspaces.push(Metadata::of(folder)?);
            }
            if let Some((_, package)) = packages.of(&file.path) {
                check_versions(package)?;
            }
        }
        Ok(packages)
    }

    /// The package that a file is in, with its workspace.
    pub fn of(&self, file: &Path) -> Option<(&Metadata, &Package)> {
        let folder = package_folder(file)?;
        self.workspaces.iter().find_map(|workspace| {
            let mut members = workspace.packages.iter();
            Some((
                workspace,
                members.find(|it| identity(it.folder()) == folder)?,
            ))
        })
    }

    /// The name of the library whose root this file is.
    pub fn library_with_root(&self, file: &Path) -> Option<&str> {
        let library = self.of(file)?.1.library()?;
        (identity(&library.src_path) == file).then_some(&library.name)
    }

    pub fn edition_of(&self, file: &Path) -> &str {
        self.of(file)
            .map_or("2024", |(_, package)| &package.edition)
    }
}

fn package_folder(file: &Path) -> Option<&Path> {
    let mut folders = file.ancestors().skip(1);
    folders.find(|folder| folder.join("Cargo.toml").is_file())
}

fn check_versions(package: &Package) -> Result<(), Error> {
    for (name, ours) in SHARED {
        let mut requirements = package.dependencies.iter().filter(|it| it.name == name);
        if let Some(other) = requirements.find(|it| !admits(&it.req, ours)) {
            let manifest = from_current_folder(package.manifest_path.clone());
            return Err(Error(format!(
                "{} asks for {name} {}, and crdsmith builds on {name} {ours}\n\
                 help: nothing was written; move to kube {}, k8s-openapi {} and schemars {} first, \
                 and see with `crdsmith check-compat` what that alone does to your CRDs",
                manifest.display(),
                other.req.trim_start_matches('^'),
                SHARED[0].1,
                K8S_OPENAPI,
                SHARED[3].1,
            )));
        }
    }
    Ok(())
}

/// Whether a requirement may be met by a release of this major version.
fn admits(requirement: &str, major: &str) -> bool {
    let [Ok(theirs), Ok(ours)] = [requirement, major].map(VersionReq::parse) else {
        return false;
    };
    // Two ranges that overlap share the lower end of one of them.
    let comparators = theirs.comparators.iter().chain(&ours.comparators);
    let mut ends =
        comparators.map(|it| Version::new(it.major, it.minor.unwrap_or(0), it.patch.unwrap_or(0)));
    ends.any(|end| theirs.matches(&end) && ours.matches(&end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_versions_are_those_that_this_workspace_builds_on() {
        let workspace = Metadata::of(Path::new(env!("CARGO_MANIFEST_DIR"))).unwrap();
        let runtime = workspace
            .packages
            .iter()
            .find(|it| it.name == "crdsmith")
            .unwrap();
        for (name, major) in SHARED {
            let requirement = &runtime
                .dependency(name.trim_end_matches("-core"))
                .unwrap()
                .req;
            assert_eq!(*requirement, format!("^{major}"));
        }
    }

    #[test]
    fn a_requirement_is_met_by_its_own_major_version_alone() {
        for fitting in [
            "^5",
            "^5.3.0",
            "=5.1.0",
            "~5.2",
            "5.*",
            "*",
            ">=4",
            ">=5.1, <6",
        ] {
            assert!(admits(fitting, "5"), "{fitting}");
        }
        for other in [
            "^4.0",
            "^0.99",
            "^50",
            "^6",
            "=2.0.1",
            ">=0.95, <1",
            "<5",
            ">=6",
        ] {
            assert!(!admits(other, "5"), "{other}");
        }
        assert!(admits(">=0.28, <0.30", "0.29"));
        assert!(!admits("^0.28", "0.29"));
    }
}
