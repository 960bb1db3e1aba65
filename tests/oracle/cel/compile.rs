//! Whether the server takes a rule, and at just which bound it becomes too costly.

use crdsmith_rules::{Kubernetes, Problem};
use crdsmith_tests::control_plane;
use fastrand::Rng;
use serde_json::{Value, json};

use super::expressions::{Writer, slip};
use super::schemas::Ty;
use super::{GROUP, complaints, crd, demands, errors, random_cases, with_rule};
use crate::releases::{Server, servers};
use crate::server::{self, assert_agreement};

/// A random schema with a random rule.
pub fn random_case(rng: &mut Rng) -> Value {
    let ty = if rng.u8(..3) == 0 {
        Ty::random(rng, 3)
    } else {
        Ty::object(rng, 3)
    };
    let loose = rng.u8(..2) * 4;
    let mut schema = ty.schema(rng, loose);
    let flaw = rng.u8(..6);
    let transition = rng.u8(..8);
    let depth = rng.u32(1..5);
    let mut writer = Writer::new(rng);
    writer.mistakes = if flaw == 0 { 6 } else { 0 };
    writer.declare("self", &ty);
    match transition {
        0 => writer.declare("oldSelf", &ty),
        1 => writer.declare("oldSelf", &Ty::Of('O', ty.clone().into())),
        _ => {}
    }
    let mut source = writer.write(&Ty::Scalar('b'), depth);
    let message = writer.write(&Ty::Scalar('s'), 2);
    if flaw == 1 {
        slip(rng, &mut source);
    }
    let mut rule = json!({"rule": source, "message": "no"});
    if transition == 1 && (source.contains("oldSelf") || flaw == 2) {
        rule["optionalOldSelf"] = json!(true);
    }
    if rng.u8(..5) == 0 {
        rule["messageExpression"] = json!(message);
    }
    schema["x-kubernetes-validations"] = json!([rule]);
    schema
}

/// A map of at most `count` such values. The server multiplies the cost of their rules by that.
fn repeated(schema: &Value, count: u64) -> Value {
    json!({"type": "object", "maxProperties": count, "additionalProperties": schema})
}

/// The greatest count up to `beyond` that passes `accepts`, given that 1 does.
fn last_accepted(mut beyond: u64, accepts: impl Fn(u64) -> bool) -> u64 {
    let mut accepted = 1;
    while beyond - accepted > 1 {
        let middle = accepted.midpoint(beyond);
        if accepts(middle) {
            accepted = middle
        } else {
            beyond = middle
        }
    }
    accepted
}

/// The case itself; and if we accept it, the case in a list with no bound, and just either side of the budget.
fn variants(schema: &Value, kubernetes: Kubernetes) -> Vec<Value> {
    let mut all = vec![schema.clone()];
    if errors(schema, kubernetes).is_empty() {
        let most = last_accepted(10_000_001, |count| {
            errors(&repeated(schema, count), kubernetes).is_empty()
        });
        all.extend([
            json!({"type": "array", "items": schema}),
            repeated(schema, most),
            repeated(schema, most + 1),
        ]);
    }
    all
}

/// Holds us to each server on `cases`, each a name and a schema, and gives how many of them each accepts.
async fn assert_agreement_on(cases: &[(String, Value)]) -> Vec<usize> {
    let mut counts = Vec::new();
    for server in servers() {
        let (disagreements, accepted) = compare(server, cases).await;
        let kubernetes = server.kubernetes;
        println!(
            "Kubernetes {kubernetes} accepts {accepted} of {} rules",
            cases.len()
        );
        assert_agreement(disagreements, cases.len());
        counts.push(accepted);
    }
    counts
}

/// Where we and the server differ, and how many cases it accepts.
async fn compare(server: Server, cases: &[(String, Value)]) -> (Vec<String>, usize) {
    let Server { kubernetes, plane } = server;
    let client = plane.client();
    let mut disagreements = Vec::new();
    let mut accepted = 0;
    for batch in cases.chunks(25) {
        let fields: Vec<_> = batch
            .iter()
            .map(|(_, schema)| variants(schema, kubernetes))
            .collect();
        let mut theirs = complaints(&client, &fields.concat()).await.into_iter();
        for ((name, schema), variants) in batch.iter().zip(&fields) {
            let verdicts: Vec<_> = variants
                .iter()
                .map(|field| (field, errors(field, kubernetes), theirs.next().unwrap()))
                .collect();
            if let Some((field, ours, theirs)) = verdicts
                .iter()
                .find(|(_, a, b)| a.is_empty() != b.is_empty())
            {
                disagreements.push(format!(
                    "{name}: {field}\nours: {ours:?}\ntheirs: {theirs:?}"
                ));
            }
            if verdicts[0].2.is_empty() {
                accepted += 1;
                // The macro refuses what an older server takes and a later one doesn't.
                let unmet = (kubernetes == Kubernetes::DEFAULT).then(|| demands::unmet(schema));
                for unmet in unmet.into_iter().flatten() {
                    disagreements.push(format!("{name}: {unmet}"));
                }
            }
        }
    }
    (disagreements, accepted)
}

#[tokio::test]
async fn random_rules_get_the_servers_verdict() {
    let cases: Vec<_> = random_cases()
        .map(|(name, mut rng)| (name, random_case(&mut rng)))
        .collect();
    for accepted in assert_agreement_on(&cases).await {
        assert!(
            cases.len() < 100 || (20..90).contains(&(accepted * 100 / cases.len())),
            "the cases are one-sided"
        );
    }
}

/// Corners of the grammar, the checker and the estimate, one to a line.
const CORNERS: &str = r#"
.self.n == --1 && !!true && !-1 == true
-9223372036854775808 < self.n && - 1 < 0x7fffffffffffffff
9223372036854775808 > self.n
[,] == [] && {,} == {} && [1,] == [1] && 1in[1]
true ? true ? true : false : true
size(self.s,) > 0
rb'a' == b'a'
br'\d' == b'\\d' && '\U0001F600' != '\ud7ff'
b'\u0041' == b'A'
1e999 > 0.0
self.`s` == ''
self.namespace.size() > 0
self.namespace.contains('a')
self.__namespace__.contains('a')
type(self.n) in [int, string]
type(self.n) in [dyn(int), dyn(string)]
type(self.n) == duration
type(self.n) != dyn
type(self.n) != net.CIDR
[int].all(t, t == int)
[1].all(__result__, true)
[1].all(oldSelf, oldSelf > 0)
[1].all(sets, sets.contains([1], [1]))
self.l.all(a, a, true)
matches('(', self.s)
self.s.matches(string('('))
self.s.find('(') == ''
int('x') == 1
uint(int('-1')) == 1u
string(b'\xff') == ''
duration(1) > duration('1s')
timestamp('2023-02-29T00:00:00Z') > timestamp(0)
timestamp(253402300800) > timestamp(0)
'%s %s'.format([1, [1, 'a']]) != ''
'%s'.format([self]) != ''
'%.f'.format([1.0]) != ''
'%d'.format([]) != ''
self.l == null
self == null && duration('1s') != null && optional.of(1) != null
self.o[0] == self.o[1] && self.o[0] in self.o
self.o[0] == self
dyn(true)
dyn(self.s).check('a').allowed()
dyn(self.s).fieldSelector(self.s).check('a').errored()
self.l.sort() == self.l
self.s.reverse() == self.s
cel.bind(x, 1, x == 1)
math.greatest(1, 2) == 2
quantity('1').sign() == 1
self.o.all(x, x.l.all(y, x.s != y))
self.o.all(x, x.l.all(y, x.l.size() > 0 && has(x.s)))
self.o.all(i, x, x.s.contains('a') && i != 1)
self.o.all(x, x.m.all(k, v, k.contains(v) && x.s == k))
self.o.filter(x, true).all(x, x.s.contains('a'))
self.o.map(x, x.s).all(s, s.contains('a'))
self.l.map(s, s + s).join().contains('a')
['a'].all(s, s.contains(self.s))
self.?s.orValue('').contains('a')
self.?s.optMap(s, s.contains('a')).orValue(true)
self.s.split(',', -1).all(s, true)
self.s.split(',', 3).all(s, s != '')
self.s.replace('', 'ab').replace('abc', 'a').replace('a', 'bc').contains('a')
quantity(self.s) == quantity('1')
[quantity(self.s)] == [quantity('1')]
url(self.s) == url('/a')
ip(self.s) == ip('::1')
self.?namespace.hasValue()
self.l.all(ip, ip != '')
self.l.first().hasValue()
self.l[?size(self.l) - 1].hasValue()
self.o.all(x, x.l.all(y, true)) == true
self.untyped == 1
has(self.untyped)
self.embedded.kind == self.embedded.metadata.generateName
has(self.embedded.metadata.labels)
self.embedded.metadata.name.contains('a')
"#;

#[tokio::test]
async fn corners_get_the_servers_verdict() {
    let string = |most: u32| json!({"type": "string", "maxLength": most});
    let list = |most: u32, items: Value| json!({"type": "array", "maxItems": most, "items": items});
    let map = json!({"type": "object", "maxProperties": 2, "additionalProperties": string(9)});
    let item = json!({"type": "object", "properties": {"s": string(11), "l": list(3, string(20)), "m": map}});
    let metadata = json!({"type": "object", "properties": {"name": string(5)}});
    let fields = json!({
        "n": {"type": "integer"}, "s": string(30), "namespace": string(7), "l": list(5, string(13)), "o": list(4, item),
        "untyped": {"x-kubernetes-preserve-unknown-fields": true},
        "embedded": {"type": "object", "x-kubernetes-embedded-resource": true, "properties": {"metadata": metadata}},
    });
    let nested = |open: &str, close: &str, depth| {
        format!("{}true{}", open.repeat(depth), close.repeat(depth))
    };
    let deep = [
        ("(", ")", 249),
        ("", " == true", 250),
        ("true == (", ")", 124),
        ("true ? true : ", "", 249),
    ];
    let deep = deep
        .into_iter()
        .flat_map(|(open, close, most)| [nested(open, close, most), nested(open, close, most + 1)]);
    let case = |rule: String| {
        let schema = json!({"type": "object", "properties": fields, "x-kubernetes-validations": [{"rule": rule}]});
        (rule, schema)
    };
    let cases: Vec<_> = CORNERS
        .trim()
        .lines()
        .map(str::to_owned)
        .chain(deep)
        .map(case)
        .collect();
    assert_agreement_on(&cases).await;
}

/// Older servers take it for U+FFFD, and we refuse it for them too.
#[tokio::test]
async fn a_lone_surrogate_is_refused() {
    let Some(server) = Server::of(Kubernetes::DEFAULT) else {
        return;
    };
    let schema = with_rule(json!({"type": "string"}), json!(r"'\ud800' == self"));
    assert_eq!(
        compare(server, &[(String::new(), schema)]).await,
        (vec![], 0)
    );
}

#[tokio::test]
async fn each_place_for_a_rule_gets_the_servers_verdict() {
    let object = |fields| with_rule(server::object_of(fields), json!("true"));
    let any = json!({"x-kubernetes-preserve-unknown-fields": true});
    let mut cases = Vec::new();
    for rule in ["self.contains('a')", "self == oldSelf"] {
        let leaf = with_rule(json!({"type": "string", "maxLength": 9}), json!(rule));
        let item = json!({"type": "object", "required": ["k", "raw"], "properties": {"k": leaf, "raw": any}});
        let list = |kind| json!({"type": "array", "items": item, "x-kubernetes-list-type": kind});
        let mut keyed = list("map");
        keyed["x-kubernetes-list-map-keys"] = json!(["k"]);
        let untyped =
            json!({"x-kubernetes-preserve-unknown-fields": true, "properties": {"a": leaf}});
        let resource = |metadata| {
            let text = json!({"type": "string"});
            let mut schema = object(
                json!({"kind": text, "apiVersion": text, "metadata": server::object_of(metadata)}),
            );
            schema["x-kubernetes-embedded-resource"] = json!(true);
            schema
        };
        let places = [
            list("atomic"),
            json!({"type": "array", "maxItems": 2, "items": keyed}),
            keyed,
            json!({"type": "object", "x-kubernetes-map-type": "atomic", "properties": {"a": leaf}}),
            json!({"type": "object", "additionalProperties": true, "properties": {"a": leaf}}),
            object(json!({"no way to spell it": leaf})),
            object(json!({"a": untyped})),
            untyped,
            with_rule(json!({"type": "array", "items": any}), json!("true")),
            with_rule(
                json!({"type": "object", "additionalProperties": any}),
                json!("true"),
            ),
            resource(json!({"name": leaf})),
            resource(json!({"name": leaf, "generateName": leaf})),
        ];
        cases.extend(places.map(|place| (rule.to_owned(), place)));
    }
    assert_agreement_on(&cases).await;
}

#[tokio::test]
async fn the_total_budget_ends_where_the_servers_does() {
    let Some(plane) = control_plane() else { return };
    let rule = json!({"rule": "self.contains('a')", "messageExpression": "self + '!'"});
    let field = json!({"type": "string", "maxLength": 10, "x-kubernetes-validations": [rule]});
    let twelve = |count| crd(GROUP, &vec![repeated(&field, count); 12]);
    let most = last_accepted(10_000_000, |count| {
        server::errors(&twelve(count)).is_empty()
    });
    let problems: Vec<_> = server::errors(&twelve(most + 1))
        .iter()
        .map(|finding| finding.problem)
        .collect();
    assert_eq!(problems, [Problem::TotalRuleCost]);
    server::dry_run_crd(&plane.client(), &twelve(most))
        .await
        .unwrap();
    server::dry_run_crd(&plane.client(), &twelve(most + 1))
        .await
        .unwrap_err();
}
