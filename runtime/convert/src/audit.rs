//! What takes all of a kind's versions, or a finished schema, to check. `gen-crds` reports it.

use crdsmith_rules::Problem;
use crdsmith_rules::markers::Key;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    CustomResourceConversion, ServiceReference, WebhookClientConfig, WebhookConversion,
};

use crate::access::Access;
use crate::link::Link;
use crate::pairing::last_name;
use crate::place::{Place, Step};
use crate::{CRDSMITH_LINKS, verdicts};
use crdsmith_schema::build::Builder;
use crdsmith_schema::openapi::{Schema, SchemaExt};
use crdsmith_schema::pointer::property_pointer;
use crdsmith_schema::registry::Root;
use crdsmith_schema::shape::allows;
use crdsmith_schema::shape::find;
use crdsmith_schema::trace::{Fault, Origin, Trace};
use crdsmith_schema::with::Side;

/// Checks the conversions between these versions of one kind. If there are any, gives the stanza that serves them
/// unless `conversion_webhook` says otherwise: kubebuilder's, whose names kustomize rewrites.
pub(crate) fn audit(
    roots: &[&'static Root],
    trace: &mut Trace,
) -> Option<CustomResourceConversion> {
    let link_of = |root: &Root| {
        CRDSMITH_LINKS
            .iter()
            .find(|link| link.roots[Side::Spoke].item().is(root.item()))
    };
    let first = roots
        .iter()
        .find_map(|root| link_of(root))
        .filter(|_| roots.len() > 1)?;
    let hub = &first.roots[Side::Hub];
    for root in roots.iter().filter(|root| !root.item().is(hub.item())) {
        match link_of(root).filter(|link| link.roots[Side::Hub].item().is(hub.item())) {
            Some(link) => check_link(link, trace),
            None => trace.fault(no_path(root, first)),
        }
    }
    let (name, namespace) = ("webhook-service".to_owned(), "system".to_owned());
    let service = ServiceReference {
        name,
        namespace,
        path: Some("/convert".to_owned()),
        port: None,
    };
    let client_config = Some(WebhookClientConfig {
        service: Some(service),
        ..WebhookClientConfig::default()
    });
    let webhook = WebhookConversion {
        client_config,
        conversion_review_versions: vec!["v1".to_owned()],
    };
    Some(CustomResourceConversion {
        strategy: "Webhook".to_owned(),
        webhook: Some(webhook),
    })
}

fn no_path(root: &Root, link: &Link) -> Fault {
    let place = |root: &Root| {
        let item = root.item();
        Origin::of(item).at(find(item.markers, Key::Hub).map_or(item.site, |marker| marker.site))
    };
    let (names, hub) = (root.names, &link.roots[Side::Hub]);
    let message = format!(
        "`{}` in `{}` doesn't convert to the hub, `{}`",
        names.kind, names.version, hub.names.version
    );
    let help = format!(
        "give it `convert(hub = {}::{})`",
        last_name(hub.item().module),
        hub.item().name
    );
    let fault = Fault::unplaced(Problem::InvalidHub, message, help).at(place(root));
    fault.against(
        place(&link.roots[Side::Spoke]),
        "this version names that hub",
    )
}

fn check_link(link: &Link, trace: &mut Trace) {
    let plan = match link.built() {
        Ok(plan) => plan,
        Err(fault) => return trace.fault(Fault::clone(fault)),
    };
    let nodes = link
        .roots
        .each_ref()
        .map(|root| Builder::default().shape(root.shape));
    let mut reported = Vec::new();
    for (place, origin) in plan
        .places()
        .into_iter()
        .filter_map(|place| Some((place, place.origin?)))
    {
        let node = &nodes[place.side];
        let Some(pointer) = rule_over(&node.schema, &place.path.steps) else {
            continue;
        };
        if is_allowed(place, origin) || reported.contains(&(origin.item.file, origin.site)) {
            continue;
        }
        reported.push((origin.item.file, origin.site));
        let fault = Fault::from(verdicts::kept_under_rule(&place.path.label())).at(origin);
        trace.fault(match node.trace.origin(&pointer) {
            Some(rule) => fault.against(rule, "the rule is here"),
            None => fault,
        });
    }
}

/// On the kept field, on the spoke's, or on the type that either is in.
fn is_allowed(place: &Place, origin: Origin) -> bool {
    let kept = place
        .path
        .field
        .iter()
        .flat_map(|(item, field, _)| [item.markers, field.markers]);
    let mut all = kept
        .chain([origin.item.markers])
        .chain(origin.field.map(|field| field.markers));
    all.any(|markers| allows(markers, Problem::KeptUnderRule))
}

/// The pointer of a rule that can read the value at `steps`, or any part of it.
fn rule_over(schema: &Schema, steps: &[Step]) -> Option<String> {
    let mut rules = schema.x_kubernetes_validations.iter().flatten();
    if let Some(index) = rules.position(|rule| can_read(&rule.rule, steps)) {
        return Some(format!("/x-kubernetes-validations/{index}"));
    }
    let (next, rest) = match steps {
        [Step::Variant(_), rest @ ..] | [Step::Flat(..), rest @ ..] if !rest.is_empty() => {
            return rule_over(schema, rest);
        }
        [step, rest @ ..] => (Some(step), rest),
        [] => (None, steps),
    };
    let fields = schema
        .fields()
        .filter(|(name, _)| next.is_none_or(|step| leads_to(step, |key| key == *name)));
    let fields = fields.map(|(name, field)| (property_pointer(name), field));
    let others = [
        ("/items", schema.items()),
        ("/additionalProperties", schema.values()),
    ]
    .into_iter();
    let others = others.filter(|_| !matches!(next, Some(Step::Field(_))));
    let mut children =
        fields.chain(others.filter_map(|(pointer, inner)| Some((pointer.to_owned(), inner?))));
    children.find_map(|(pointer, child)| Some(pointer + &rule_over(child, rest)?))
}

/// Whether a step may go to a field whose name passes `test`.
fn leads_to(step: &Step, test: impl Fn(&str) -> bool) -> bool {
    match step {
        Step::Field(name) => test(name),
        Step::Flat(_, Access::Keys(own)) => own.iter().any(|key| test(key)),
        Step::Flat(_, Access::Rest(others)) => !others.iter().any(|key| test(key)),
        _ => true,
    }
}

/// Whether some `self.a.b` in the rule leads to `steps`, into them, or stops short of them, as in `self == oldSelf`.
fn can_read(rule: &str, steps: &[Step]) -> bool {
    let is_selection = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '?' | '(');
    let mut chains = rule
        .split(|c| !is_selection(c))
        .flat_map(|text| text.split_inclusive('('));
    chains.any(|chain| {
        let mut names: Vec<_> = chain
            .split('.')
            .map(|name| name.trim_matches('?'))
            .collect();
        // The last name of a call is a function's.
        names.pop_if(|name| name.ends_with('('));
        let last = steps.len().saturating_sub(1);
        let keyed = steps.iter().enumerate().filter(|(at, step)| match step {
            Step::Variant(_) => false,
            Step::Flat(..) => *at == last,
            _ => true,
        });
        let mut pairs = keyed.zip(names.iter().skip(1));
        matches!(names.first(), Some(&("self" | "oldSelf")))
            && pairs.all(|((_, step), name)| {
                leads_to(step, |key| {
                    crdsmith_cel::escape(key).is_some_and(|key| key == **name)
                })
            })
    })
}
