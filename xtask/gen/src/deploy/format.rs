//! The three formats, and what they are called.

use serde::Deserialize;

/// How the model is printed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// A folder for `kubectl apply -k`
    Kustomize,
    /// One file, install.yaml
    Yaml,
    /// A chart
    Helm,
}

impl Format {
    /// What its files' header names. Each format has its own, so that two can share a folder.
    pub fn command(self) -> &'static str {
        match self {
            Self::Kustomize => "gen-deploy",
            Self::Yaml => "gen-deploy --format yaml",
            Self::Helm => "gen-deploy --format helm",
        }
    }

    /// Where it goes, in the workspace or in a crate's `output_root!`.
    pub fn folder(self) -> &'static str {
        match self {
            Self::Kustomize => "config",
            Self::Yaml => "dist",
            Self::Helm => "dist/chart",
        }
    }

    /// The file that it always has.
    pub fn main_file(self) -> &'static str {
        match self {
            Self::Kustomize => "kustomization.yaml",
            Self::Yaml => "install.yaml",
            Self::Helm => "Chart.yaml",
        }
    }
}
