//! The servers that the random tests ask: the oldest and the newest, or those that
//! `CRDSMITH_ORACLE_SERVERS` names, as `all` or as `1.31,1.32`.

use crdsmith_rules::Kubernetes;
use crdsmith_tests::{ControlPlane, control_plane};

/// A running server, and the release that our verdict must be for.
#[derive(Clone, Copy)]
pub struct Server {
    pub kubernetes: Kubernetes,
    pub plane: &'static ControlPlane,
}

impl Server {
    /// `None` has reported the test as skipped.
    pub fn of(kubernetes: Kubernetes) -> Option<Self> {
        let plane = match kubernetes {
            Kubernetes::DEFAULT => control_plane()?,
            older => ControlPlane::shared_version(&older.to_string())?,
        };
        Some(Self { kubernetes, plane })
    }
}

pub fn servers() -> Vec<Server> {
    let oldest = Kubernetes::OLDEST;
    let releases = match std::env::var("CRDSMITH_ORACLE_SERVERS").as_deref() {
        Err(_) => vec![oldest, Kubernetes::DEFAULT],
        Ok("all") => Vec::from_iter([oldest].into_iter().chain(oldest.later_ones())),
        Ok(list) => list.split(',').map(|it| it.parse().unwrap()).collect(),
    };
    releases.into_iter().filter_map(Server::of).collect()
}
