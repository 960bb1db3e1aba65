//! What rules make of values: as defaults, where `oldSelf` is set, and in objects.

use std::collections::BTreeSet;

use crdsmith_gen::__private::check::{self, Finding};
use crdsmith_rules::{Kubernetes, Problem};
use crdsmith_tests::control_plane;
use fastrand::Rng;
use serde_json::{Value, json};

use super::expressions::Writer;
use super::schemas::{self, Ty};
use super::{by_case, case_at, complaints, crd, errors, findings_for, numbered, random_cases};
use crate::releases::{Server, servers};
use crate::server::{self, assert_agreement};

struct Case {
    name: String,
    schema: Value,
    value: Value,
}

/// A rule that either tests a random condition, or fails with a random value in its message.
fn random_case(name: &str, rng: &mut Rng) -> Case {
    let ty = Ty::object(rng, 2);
    let mut schema = ty.schema(rng, 0);
    let style = rng.u8(..8);
    let depth = rng.u32(1..4);
    let mut writer = Writer::new(rng);
    writer.declare("self", &ty);
    match style {
        0 => writer.declare("oldSelf", &ty),
        1 => writer.declare("oldSelf", &Ty::Of('O', ty.clone().into())),
        _ => {}
    }
    let shown = if style < 4 {
        Ty::Scalar('b')
    } else {
        writer.some_type(None)
    };
    let source = writer.write(&shown, depth);
    let rule = match style {
        1 => json!({"rule": source, "optionalOldSelf": true}),
        0..4 => json!({"rule": source}),
        _ => json!({"rule": "false", "messageExpression": format!("'<<%s>>'.format([{source}])")}),
    };
    schema["x-kubernetes-validations"] = json!([rule]);
    Case {
        name: name.to_owned(),
        value: schemas::value(rng, &schema),
        schema,
    }
}

/// What a message says of a rule: the value that it shows, that it gave `false`, or that it ended in an error.
fn gist(message: &str) -> String {
    let gist = match message
        .split_once("<<")
        .and_then(|(_, rest)| rest.split_once(">>"))
    {
        _ if message.contains("failed rule: ") => "false",
        Some((shown, _)) => shown,
        None => "an error",
    };
    // We keep control characters from the user's terminal.
    gist.replace(char::is_control, " ")
}

impl Case {
    fn disagreement(&self, ours: &[Finding], theirs: &[String]) -> Option<String> {
        let unknown = ours
            .iter()
            .any(|found| found.problem == Problem::UnevaluatedRule);
        let our_gists: BTreeSet<_> = ours
            .iter()
            .filter(|found| found.is_error())
            .map(|found| gist(&found.message))
            .collect();
        (unknown || our_gists != theirs.iter().map(|message| gist(message)).collect()).then(|| {
            let ours: Vec<_> = ours.iter().map(|found| &found.message).collect();
            format!(
                "{}: {}\non {}\nours: {ours:?}\ntheirs: {theirs:?}",
                self.name, self.schema, self.value
            )
        })
    }
}

/// Fails if we and the server differ on `cases`, whose rules compile. `label` keeps their CRDs apart from other tests'.
async fn compare(server: Server, label: &str, cases: &[Case]) {
    let Server { kubernetes, plane } = server;
    let mut disagreements = Vec::new();
    for (number, batch) in cases.chunks(250).enumerate() {
        let group = format!("{label}{number}.cel.example.com");
        let served = server::decode(&crd(&group, batch.iter().map(|case| &case.schema)));
        plane
            .install_crds(std::slice::from_ref(&served))
            .await
            .unwrap();

        let mut defaulted: Vec<_> = batch.iter().map(|case| case.schema.clone()).collect();
        for (schema, case) in defaulted.iter_mut().zip(batch) {
            schema["default"] = case.value.clone();
        }
        let theirs = complaints(&plane.client(), &defaulted).await;
        for ((case, field), theirs) in batch.iter().zip(&defaulted).zip(theirs) {
            disagreements.extend(
                case.disagreement(&findings_for(field, kubernetes), &theirs)
                    .map(|how| format!("as a default, {how}")),
            );
        }

        let object = server::thing(&group, numbered(batch.iter().map(|case| &case.value)));
        let theirs = by_case(
            server::dry_run_thing(&plane.client(), &object).await,
            batch.len(),
        );
        let ours = check::written(&served, &object, None, kubernetes);
        for (index, case) in batch.iter().enumerate() {
            let ours: Vec<_> = ours
                .iter()
                .filter(|found| case_at(&found.place.pointer) == Some(index))
                .cloned()
                .collect();
            disagreements.extend(case.disagreement(&ours, &theirs[index]));
        }
    }
    assert_agreement(disagreements, cases.len());
}

#[tokio::test]
async fn random_rules_give_the_servers_results() {
    for server in servers() {
        let compiling = |(name, mut rng): (String, Rng)| {
            std::iter::repeat_with(|| random_case(&name, &mut rng))
                .find(|case| errors(&case.schema, server.kubernetes).is_empty())
                .unwrap()
        };
        let cases = Vec::from_iter(random_cases().map(compiling));
        compare(server, "random", &cases).await;
    }
}

/// Expressions whose values show corners of the server's semantics, one to a line.
const CORNERS: &str = r#"
self.set == ['b', 'a']
['b', 'a'] == self.set
self.set + ['c', 'a']
self.keyed == [self.keyed[1], self.keyed[0]]
(self.keyed + [self.keyed[0]]).map(x, x.k)
self.numbers == self.numbers
[size(dyn(self)), has(self.nothing), self.?nothing.hasValue(), type(self)]
self.nothing
[1 / 0 == 1 || true, false && 1 / 0 == 1, [0, 1].exists(x, 1 / x == 1), 1 / 0 in []]
[0, 1].exists_one(x, 1 / x == 1)
[dyn(1) == 1.0, dyn(1) == 1u, {1: 'a'}[dyn(1.0)], ['a'][dyn(0u)], dyn(1) in [1.0]]
-9223372036854775808 % -1
0.0 / 0.0 < 1.0
[string(1e6), string(123456.0), string(1e-5), string(-1.0 / 0.0), string(-0.0), string(1e21)]
['%f'.format([-1234567.891]), '%.0f'.format([2.5]), '%.1f'.format([0.25]), '%x'.format([-255])]
['é,b'.split(''), 'a,b,c'.split(',', 2), 'abc'.split('', 2), 'a'.split(',', 0), ''.split(''), ''.split(',')]
['abab'.lastIndexOf('ab', 1), 'éa'.indexOf('a'), 'a'.indexOf('', 5), 'ab'.replace('', '-'), 'ab'.findAll('a*')]
[quantity('1000m').isInteger(), quantity('1.5Gi').isInteger(), quantity('1.5k').asInteger(), quantity('1Ei').isInteger()]
['', '+', '.', 'Ki', 'Ei', '1e', '1e+2', '1 Ki', '1ki', '1.Mi', '1E', '1e1.5'].map(text, isQuantity(text))
quantity('2') == quantity('1').add(1)
['a-', '-', 'a.-', 'a_-', 'A'].map(text, format.dns1123SubdomainPrefix().validate(text).hasValue())
['a-', 'a--', '_-', '-'].map(text, format.dns1123LabelPrefix().validate(text).hasValue())
[optional.ofNonZeroValue(self.empty).hasValue(), optional.ofNonZeroValue([]).hasValue()]
[self.time.getHours(), string(self.time), self.time.getMinutes('-00:30'), string(self.spelt)]
self.plus
self.?time.optMap(x, url('/a')).hasValue()
self.?time.optMap(x, cidr('::/0')).value().prefixLength()
self.?time.optMap(x, quantity('1')).value().isInteger()
self.?time.optMap(x, format.uuid()).value().validate('').hasValue()
[self.?time.optMap(x, x).value(), self.?times.optMap(x, x).value(), self.?numbers.optMap(x, x).value()]
[self.?set.optMap(x, x).value() == ['b', 'a'], (true ? self.?set : self.?set).value() == ['b', 'a']]
[optional.of(self).time.value(), optional.of(self).nothing.value(), optional.of(self.times)[0].value()]
[[self.?times].map(x, x.value()), self.?time.optMap(x, int).value(), type(self.?time.optMap(x, optional.of(1)).value())]
(self.times + self.times)[0]
(self.times + self.times)[1]
{'a': 1, 'a': 2}
'ab'.indexOf('b', 2)
'ab'.lastIndexOf('b', 2)
['10.0.0.0/16', '10.1.0.0/16', '10.0.0.0/4'].map(text, cidr('10.0.0.1/8').containsCIDR(text))
[1, 1].transformMapEntry(i, v, {v: i})
"#;

#[tokio::test]
async fn corners_give_the_servers_results() {
    let string = |format: &str| json!({"type": "string", "format": format, "maxLength": 30});
    let list = |kind, items| json!({"type": "array", "maxItems": 4, "x-kubernetes-list-type": kind, "items": items});
    let mut keyed = list(
        "map",
        json!({"type": "object", "required": ["k"], "properties": {"k": string("")}}),
    );
    keyed["x-kubernetes-list-map-keys"] = json!(["k"]);
    let fields = json!({
        "set": list("set", string("")), "keyed": keyed, "numbers": list("set", json!({"type": "number"})),
        "empty": list("atomic", string("")), "nothing": {"type": "integer", "nullable": true},
        "time": string("date-time"), "times": list("atomic", string("date")), "spelt": string("duration"), "plus": string("byte"),
    });
    let value = json!({
        "set": ["a", "b"], "keyed": [{"k": "a"}, {"k": "b"}], "numbers": [1, 1.5], "empty": [], "nothing": null,
        "time": "2024-01-01T01:10:00+02:00", "times": ["2024-01-01"], "spelt": "1 week, 2d", "plus": "++8=",
    });
    let case = |source: &str| {
        let rule =
            json!({"rule": "false", "messageExpression": format!("'<<%s>>'.format([{source}])")});
        let schema =
            json!({"type": "object", "properties": fields, "x-kubernetes-validations": [rule]});
        assert_eq!(errors(&schema, Kubernetes::DEFAULT), [], "{source}");
        Case {
            name: source.to_owned(),
            schema,
            value: value.clone(),
        }
    };
    for server in servers() {
        let cases = CORNERS.trim().lines().map(case);
        let taken = cases.filter(|case| errors(&case.schema, server.kubernetes).is_empty());
        compare(server, "corners", &Vec::from_iter(taken)).await;
    }
}

#[tokio::test]
async fn a_rule_runs_out_of_budget_where_it_does_on_the_server() {
    let Some(plane) = control_plane() else { return };
    let rules = json!([{"rule": "self.all(a, self.exists_one(b, a == b))"}]);
    let field = json!({"type": "array", "maxItems": 900, "items": {"type": "integer"}, "x-kubernetes-validations": rules});
    let defaulted = |count: u32| {
        let mut field = field.clone();
        field["default"] = (0..count).collect();
        field
    };
    for (count, accepted) in [(570, true), (580, false)] {
        let theirs = complaints(&plane.client(), &[defaulted(count)]).await;
        assert_eq!(
            (
                errors(&defaulted(count), Kubernetes::DEFAULT).is_empty(),
                theirs[0].is_empty()
            ),
            (accepted, accepted),
            "{theirs:?}"
        );
    }
}
