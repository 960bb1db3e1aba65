//! What is said of a feature that a server lacks, and our own rules on the older servers.

use std::net::IpAddr;

use crdsmith::custom_resource;
use crdsmith_gen::__private::check;
use crdsmith_gen::__private::crds::generate_for;
use crdsmith_rules::{Kubernetes, Level, Problem};
use crdsmith_schema::registry::IsRoot;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::api::{Api, ApiResource, DynamicObject, Patch, PatchParams};
use serde_json::{Value, json};

use crate::releases::{Server, servers};
use crate::server::{self, object_of, set};

fn with_rule(rule: &str) -> Value {
    let text = json!({"type": "string", "maxLength": 40});
    let list = json!({"type": "array", "maxItems": 10, "items": text});
    let mut spec = object_of(json!({"s": text, "namespace": text, "l": list}));
    spec["required"] = json!(["s", "namespace", "l"]);
    spec["x-kubernetes-validations"] = json!([{"rule": rule}]);
    server::crd("older.test", object_of(json!({"spec": spec})))
}

fn words(finding: &check::Finding) -> String {
    format!(
        "  {}: {}\n  {}\n",
        finding.problem, finding.message, finding.help
    )
}

/// Each rule, the release that it needs, and how to say the same to the release before that.
const ADDITIONS: [(&str, u16, &str); 10] = [
    ("cidr('10.0.0.0/8').containsIP(self.s)", 31, ""),
    ("self.namespace == 'a'", 32, "self.__namespace__ == 'a'"),
    (
        "format.dns1123Label().validate(self.s).hasValue()",
        32,
        "self.s.matches('^a')",
    ),
    (
        "quantity(self.s) == quantity('1')",
        32,
        "[quantity(self.s)] == [quantity('1')]",
    ),
    ("self.l.all(i, x, i < 3)", 33, "self.l.all(x, x != '')"),
    ("self.l.first().hasValue()", 33, "self.l[?0].hasValue()"),
    ("isSemver(self.s)", 34, "self.s.split('.').size() == 3"),
    (
        "self.l.distinct() == self.l",
        35,
        "self.l.all(a, self.l.exists_one(b, a == b))",
    ),
    (
        "self.l.sortBy(x, x.size()) == self.l",
        35,
        "self.l.isSorted()",
    ),
    (
        "lists.range(3).all(i, i < 3)",
        35,
        "[0, 1, 2].all(i, i < 3)",
    ),
];

#[test]
fn what_a_server_lacks_is_one_error_that_names_the_release_with_it() {
    let mut said = String::new();
    for (rule, minor, way_round) in ADDITIONS {
        let since = Kubernetes::v1(minor);
        let before = Kubernetes::v1(minor - 1);
        assert_eq!(server::errors_for(&with_rule(rule), since), [], "{rule}");
        let errors = server::errors_for(&with_rule(rule), before);
        let [error] = &errors[..] else {
            panic!("{rule}: {errors:?}")
        };
        assert!(error.message.contains(&since.to_string()), "{error:?}");
        said += &format!("{rule}\n{}", words(error));
        if !way_round.is_empty() {
            assert_eq!(server::errors_for(&with_rule(way_round), before), []);
        }
    }
    insta::assert_snapshot!(said);
}

fn problems(crd: &Value, minor: u16) -> Vec<(Problem, Level)> {
    let findings = check::crd_for(&server::decode(crd), Kubernetes::v1(minor));
    findings.iter().map(|it| (it.problem, it.level)).collect()
}

#[test]
fn a_field_or_a_format_is_refused_until_its_release() {
    let mut selectable = with_rule("self.s != ''");
    let fields = json!([{"jsonPath": ".spec.s"}]);
    set(&mut selectable, "/spec/versions/0/selectableFields", fields);
    let lacking = (Problem::NeedsNewerKubernetes, Level::Error);
    assert_eq!(problems(&selectable, 30), [lacking]);
    assert_eq!(problems(&selectable, 31), []);

    let name = json!({"type": "string", "format": "k8s-short-name"});
    let named = server::crd("older.test", object_of(json!({"spec": name})));
    assert_eq!(
        problems(&named, 34),
        [(Problem::UnknownFormat, Level::Lint)]
    );
    assert_eq!(problems(&named, 35), []);
    let listed = json!({"type": "string", "format": "k8s-short-name", "enum": ["A", "b"]});
    let listed = server::crd("older.test", object_of(json!({"spec": listed})));
    assert_eq!(problems(&listed, 35)[0].0, Problem::InvalidEnumValue);
}

#[tokio::test]
async fn the_name_of_a_class_is_taken_where_the_server_takes_it() {
    let names = "L Letter letter l Lu LC Cn Any ASCII Assigned Greek greek ^Han ^han Zs digit";
    for Server { kubernetes, plane } in servers() {
        for name in names.split(' ') {
            let class = format!(r"\p{{{name}}}");
            let text = json!({"type": "string", "pattern": format!("^[a{class}]$")});
            let in_pattern = server::crd("older.test", object_of(json!({"spec": text})));
            for crd in [
                in_pattern,
                with_rule(&format!("self.s.matches(r'{class}')")),
            ] {
                let theirs = server::dry_run_crd(&plane.client(), &crd).await;
                let ours = server::errors_for(&crd, kubernetes);
                assert_eq!(ours.is_empty(), theirs.is_ok(), "{class}, {kubernetes}");
            }
        }
    }
}

#[test]
fn a_variable_may_have_the_name_of_a_newer_type() {
    let rule = with_rule("self.l.all(optional_type, optional_type != '')");
    assert_eq!(problems(&rule, 30), []);
}

#[test]
fn a_rule_that_only_an_old_server_takes_moves_no_warning() {
    let mut crd = with_rule("true");
    let rules = json!([
        {"rule": "'%d %d'.format([1]) != self.s"},
        {"rule": "size(self.s) > 5 && size(self.s) < 2"},
    ]);
    let list = "/spec/versions/0/schema/openAPIV3Schema/properties/spec/x-kubernetes-validations";
    set(&mut crd, list, rules);
    let findings = check::crd_for(&server::decode(&crd), Kubernetes::OLDEST);
    let never = findings
        .iter()
        .find(|it| it.problem == Problem::RuleNeverPasses);
    assert_eq!(never.unwrap().place.pointer, format!("{list}/1/rule"));
}

#[test]
fn a_list_that_is_made_from_numbers_is_blamed_for_its_own_cost() {
    for (list, cure) in [
        ("lists.range(size(self.l))", "a literal count"),
        ("self.l.slice(11, size(self.l))", "within the list's"),
        ("self.l.slice(3, 1)", "before its end"),
    ] {
        let crd = with_rule(&format!("{list}.all(x, x == x)"));
        let findings = check::crd_for(&server::decode(&crd), Kubernetes::v1(35));
        let help = &findings[0].help;
        assert!(help.contains(&format!("no size for `{list}`")), "{help}");
        assert!(help.contains(cure), "{help}");
    }
    let sound = with_rule("self.l.slice(0, 2).first().orValue('').matches('a+')");
    let findings = check::crd_for(&server::decode(&sound), Kubernetes::v1(35));
    assert!(findings[0].help.contains("read the field itself"));
}

#[test]
fn a_rule_that_some_supported_server_gets_wrong_is_a_lint() {
    let differs = (Problem::DiffersByKubernetes, Level::Lint);
    let covered = with_rule("cidr('10.0.0.0/8').containsCIDR(self.s)");
    assert_eq!(problems(&covered, 32), [differs]);
    assert_eq!(problems(&covered, 33), []);

    // Only from 1.31 is a template held to its values ahead of time.
    let misfit = with_rule("'%d %d'.format([1]) != self.s");
    assert!(problems(&misfit, 30).contains(&differs));
    assert_eq!(problems(&misfit, 31), [(Problem::CelLiteral, Level::Error)]);

    let mut said = String::new();
    for (crd, minor) in [(covered, 32), (misfit, 30)] {
        let findings = check::crd_for(&server::decode(&crd), Kubernetes::v1(minor));
        said += &words(findings.iter().find(|it| it.problem == differs.0).unwrap());
    }
    insta::assert_snapshot!(said);
}

#[test]
fn the_newer_releases_reckon_costs_as_their_source_does() {
    let cost_of = |rule: &str, minor| {
        let mut crd = with_rule(rule);
        let bound = format!("{}/properties/spec/properties/l/maxItems", server::SCHEMA);
        set(&mut crd, &bound, json!(3000));
        let errors = server::errors_for(&crd, Kubernetes::v1(minor));
        errors.first().map(|error| error.message.clone())
    };
    // 3,000 squared at 2.1, 11 for the new list, 2 for the field, and 1 each for `size` and `>`.
    let sorted = cost_of("self.l.sort().size() > 0", 35).unwrap();
    assert!(sorted.contains("estimate is 18900015 "), "{sorted}");
    assert_eq!(cost_of("self.l.reverse().size() > 0", 35), None);

    let mut root = object_of(json!({}));
    let rule = "self.metadata.name.contains(self.metadata.name)";
    root["x-kubernetes-validations"] = json!([{"rule": rule}]);
    let on_names = server::crd("older.test", root);
    assert_eq!(problems(&on_names, 36), [(Problem::RuleCost, Level::Error)]);
    assert_eq!(server::errors_for(&on_names, Kubernetes::v1(37)), []);
}

#[custom_resource(root, group = "own.older.test", version = "v1", scope = "Cluster")]
struct Route {
    metadata: ObjectMeta,
    spec: RouteSpec,
}

#[custom_resource]
struct RouteSpec {
    #[cr(immutable, max_items = 5)]
    few: Vec<Hop>,
    #[cr(immutable, max_items = 1500)]
    many: Vec<Hop>,
    #[cr(immutable)]
    gateway: IpAddr,
    #[cr(max_items = 100, list_type = "map", list_map_key = "name")]
    ports: Vec<Port>,
}

#[custom_resource]
struct Hop {
    #[cr(optional)]
    is_direct: bool,
}

#[custom_resource]
struct Port {
    #[cr(max_length = 10)]
    name: String,
    #[cr(immutable, max_length = 10)]
    target: IntOrString,
}

#[tokio::test]
async fn immutable_judges_as_rust_does_on_each_server() {
    for Server { kubernetes, plane } in servers() {
        let generated = generate_for([const { &Route::ROOT }], None, kubernetes);
        let lacks_addresses = kubernetes == Kubernetes::OLDEST;
        let said = Vec::from_iter(generated.diagnostics.iter().map(ToString::to_string));
        assert_eq!(said.len(), usize::from(lacks_addresses), "{said:?}");
        assert!(said.iter().all(|it| it.contains("`--kubernetes 1.31`")));

        let crd = generated.crds[0].built.crd.clone();
        plane.install_crds(&[crd]).await.unwrap();
        let routes =
            Api::<DynamicObject>::all_with(plane.client(), &ApiResource::erase::<Route>(&()));
        let hops = |count| vec![json!({"isDirect": false}); count];
        let ports = |target| json!([{"name": "a", "target": target}]);
        let spec =
            json!({"few": hops(5), "many": hops(1100), "gateway": "FE80:0::1", "ports": ports(1)});
        let route = json!({"apiVersion": "own.older.test/v1", "kind": "Route", "metadata": {"name": "a"}, "spec": spec});
        let route = serde_json::from_value(route).unwrap();
        routes.create(&Default::default(), &route).await.unwrap();

        let is_taken = async |spec: Value| {
            let patch = Patch::Merge(json!({"spec": spec}));
            match routes
                .patch("a", &PatchParams::default().dry_run(), &patch)
                .await
            {
                Ok(_) => true,
                Err(error) if error.to_string().contains("field is immutable") => false,
                Err(error) => panic!("{kubernetes}: {error}"),
            }
        };
        let written_back = json!({"few": vec![json!({}); 5], "many": vec![json!({}); 1100]});
        assert!(is_taken(written_back).await, "{kubernetes}");
        for (field, count, index) in [
            ("few", 5, 4),
            ("many", 1100, 0),
            ("many", 1100, 1023),
            ("many", 1100, 1099),
        ] {
            let mut changed = hops(count);
            changed[index] = json!({"isDirect": true});
            assert!(
                !is_taken(json!({field: changed})).await,
                "{kubernetes}: {index}"
            );
        }
        assert!(is_taken(json!({"gateway": "fe80:0::1"})).await);
        assert_eq!(
            is_taken(json!({"gateway": "fe80::1"})).await,
            !lacks_addresses
        );
        assert!(!is_taken(json!({"gateway": "fe80::2"})).await);
        assert!(!is_taken(json!({"ports": ports(2)})).await);
    }
}
