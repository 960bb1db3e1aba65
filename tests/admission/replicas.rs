//! Two replicas behind one address, of which one restarts again and again.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crdsmith::admission::{Defaulter, Request, Result};
use crdsmith_envtest::free_port;
use crdsmith_tests::eventually;
use futures::{StreamExt, stream};
use kube::Api;
use kube::api::PostParams;
use tokio::net::{TcpListener, TcpStream};

use crate::kinds::{Widget, WidgetSpec};
use crate::world::{Running, World};

const CREATES: usize = 1000;

/// Signs each object with the number of its process.
struct Signed(i32);

#[crdsmith::defaulter(manager = "rollout", namespace_selector = "test=rollout")]
impl Defaulter for Signed {
    type Object = Widget;

    async fn set_defaults(&self, widget: &mut Widget, _: &Request<Widget>) -> Result<()> {
        widget.spec.size = Some(self.0);
        Ok(())
    }
}

/// Harsher than a Service: it sends to any replica whose port is open, ready or not, to the last.
async fn balance(listener: TcpListener, ports: [u16; 2]) {
    loop {
        let (mut client, _) = listener.accept().await.unwrap();
        tokio::spawn(async move {
            for port in ports {
                if let Ok(mut replica) = TcpStream::connect(("127.0.0.1", port)).await {
                    client.set_nodelay(true).unwrap();
                    replica.set_nodelay(true).unwrap();
                    let _ = tokio::io::copy_bidirectional(&mut client, &mut replica).await;
                    return;
                }
            }
        });
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn no_create_fails_or_goes_undefaulted_during_a_rollout() {
    let Some(world) = World::new("rollout").await else {
        return;
    };
    let [restarting, steady] = [(); 2].map(|()| free_port().unwrap());
    let replica = |port: u16, number: i32| {
        let mut options = world.options_with_url();
        options.webhook.addr.set_port(port);
        options.webhook_shutdown_delay = Duration::from_secs(1);
        let mut manager = world.manager(options);
        manager.add_defaulter(Signed(number));
        Running::start(manager)
    };
    let listener = TcpListener::bind(("127.0.0.1", world.port)).await.unwrap();
    // The restarting one comes first, so that it gets every connection that it can take.
    tokio::spawn(balance(listener, [restarting, steady]));
    world
        .plane
        .install_webhooks(world.name, world.port)
        .await
        .unwrap();
    let _steady = replica(steady, 0);
    let mut running = replica(restarting, 1);
    world.plane.await_webhooks(world.name).await.unwrap();

    let done = AtomicUsize::new(0);
    let widgets = Api::<Widget>::namespaced(world.plane.client(), world.name);
    let creates = stream::iter(0..CREATES).map(async |number| {
        // Spreads them over several restarts, however fast the machine is.
        tokio::time::sleep(Duration::from_millis(20)).await;
        let widget = Widget::new(&format!("w{number}"), WidgetSpec::default());
        let created = widgets.create(&PostParams::default(), &widget).await;
        done.fetch_add(1, Ordering::Relaxed);
        created.unwrap().spec.size.expect("it is defaulted")
    });
    let restarts = async {
        let mut number = 1;
        while done.load(Ordering::Relaxed) < CREATES {
            running.stop().await;
            number += 1;
            running = replica(restarting, number);
            let is_open = async || TcpStream::connect(("127.0.0.1", restarting)).await;
            eventually("it listens again", is_open).await;
        }
    };
    let (mut signers, ()) = tokio::join!(creates.buffer_unordered(4).collect::<Vec<_>>(), restarts);

    assert_eq!(signers.len(), CREATES);
    signers.sort_unstable();
    signers.dedup();
    assert!(signers.len() > 2, "only {signers:?} answered");
}
