# Each case is a problem's name, and the changes that give it to the valid CRD in problems.rs.
# VERSION is the first version, ROOT is its schema, and FIELD is the properties of its `spec`.
- none: {}
- none:
    FIELD/a: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: '^\d+m?$', default: 1}
    FIELD/b: {type: integer, format: int32, minimum: 0, exclusiveMinimum: true, enum: [1, 2], example: 2}
    FIELD/c: {type: number, format: double, default: 1}
    FIELD/d:
      type: object
      properties: {tag: {type: string, enum: [A, B]}, a: {type: string}}
      oneOf:
        - {required: [tag, a], properties: {tag: {enum: [A]}}}
        - {properties: {tag: {enum: [B]}}, not: {anyOf: [{required: [a]}]}}
    FIELD/e: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
    VERSION/additionalPrinterColumns:
      - {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      - {name: Zone, type: string, jsonPath: '.metadata.labels.example\.com/zone'}
      - {name: Alias, type: string, jsonPath: '.spec.mounts[?(@.mountPath=="/")].alias'}
      - {name: Inner, type: integer, jsonPath: .spec.e.any.thing}

- invalid_group: {/spec/group: backups}
- invalid_group: {/spec/group: a.test/v1}
- unapproved_group: {/spec/group: a.k8s.io, /metadata/name: things.a.k8s.io}
- unapproved_group:
    /spec/group: a.k8s.io
    /metadata: {name: things.a.k8s.io, annotations: {api-approved.kubernetes.io: 'true'}}
- invalid_version: {VERSION/name: a.test/v1}
- invalid_kind: {/spec/names: {kind: Th_ing, listKind: Th_ingList, singular: th_ing, plural: things}}
- invalid_kind: {/spec/names/listKind: Thing}
- invalid_name: {/spec/names/plural: Things}
- invalid_name: {/spec/names/shortNames: [th;thg]}
- invalid_name: {/spec/names/categories: [all, data_protection]}
- invalid_name: {/metadata/name: things}
- invalid_scope: {/spec/scope: Namespace}
- invalid_metadata: {/metadata/labels: {example.com/version: 1.2+build}}
- invalid_metadata: {/metadata/annotations: {a b: c}}
- name_clash: {/spec/names/shortNames: [th, th]}

- duplicate_version:
    /spec/versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
      - {name: v1, served: true, storage: false, schema: {openAPIV3Schema: {type: object}}}
- storage_version: {VERSION/storage: false}
- storage_version:
    /spec/versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
      - {name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
- invalid_deprecation_warning: {VERSION/deprecated: true, VERSION/deprecationWarning: "Old.\nUse v2."}
- invalid_deprecation_warning: {VERSION/deprecationWarning: Old.}
- invalid_webhook: {/spec/conversion: {strategy: Webhook}}
- invalid_webhook:
    /spec/conversion:
      strategy: Webhook
      webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a, path: convert}}}
- invalid_webhook:
    /spec/conversion:
      strategy: Webhook
      webhook: {conversionReviewVersions: [v1alpha1], clientConfig: {service: {name: a, namespace: a}}}
- unreachable_webhook:
    /spec/conversion:
      strategy: Webhook
      webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a.b.svc, namespace: b}}}
- invalid_ca_bundle:
    /spec/conversion:
      strategy: Webhook
      webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}, caBundle: YQ==}}

- missing_schema: {VERSION/schema: null}
- invalid_type: {FIELD/a: {minLength: 1, default: 2}}
- invalid_type: {FIELD/a: {type: int, minimum: 1}}
- invalid_type: {FIELD/a: {type: array}}
- unsupported_keyword: {FIELD/a: {$ref: '#/definitions/a'}}
- unsupported_keyword: {FIELD/mounts/uniqueItems: true}
- not_structural: {FIELD/mounts/items/additionalProperties: false}
- not_structural: {FIELD/schedule/anyOf: [{description: short, maxLength: 1}]}
- not_structural: {ROOT/anyOf: [{properties: {sepc: {minProperties: 1}}}]}
- invalid_root: {ROOT/properties/metadata: {type: object, properties: {labels: {type: object}}}}
- invalid_root: {ROOT/properties/metadata: {type: object, description: Its metadata.}}
- invalid_root: {ROOT/properties/kind: {type: integer}}
- invalid_root: {ROOT/properties/status: {type: object}, VERSION/subresources/status: {}, ROOT/minProperties: 1}
- invalid_embedded_resource: {FIELD/a: {type: object, x-kubernetes-embedded-resource: true}}
- invalid_embedded_resource: {FIELD/mounts/x-kubernetes-embedded-resource: true}
- invalid_list_type: {FIELD/a: {type: object, additionalProperties: {type: string}, x-kubernetes-list-type: atomic}}
- invalid_list_type: {FIELD/mounts/x-kubernetes-list-type: set}
- invalid_list_map_key: {FIELD/mounts/x-kubernetes-list-type: map}
- invalid_list_map_key: {FIELD/mounts/x-kubernetes-list-map-keys: [mountPath]}
- invalid_list_map_key: {FIELD/mounts/x-kubernetes-list-type: map, FIELD/mounts/x-kubernetes-list-map-keys: [mount_path]}
- invalid_list_map_key: {FIELD/mounts/x-kubernetes-list-type: map, FIELD/mounts/x-kubernetes-list-map-keys: [alias]}
- invalid_map_type: {FIELD/mounts/x-kubernetes-map-type: atomic}

- invalid_pattern: {FIELD/schedule/pattern: '^[a-z]{1,1024}$', FIELD/schedule/default: a}
- invalid_pattern: {FIELD/schedule/pattern: '^(?!kube-)'}
- invalid_default: {FIELD/replicas/minimum: 1, FIELD/replicas/default: 0}
- invalid_default: {FIELD/schedule/enum: [daily, weekly], FIELD/schedule/default: Daily}
- invalid_default: {FIELD/mounts/default: [{}]}
- invalid_default: {FIELD/mounts/default: [{mountPath: /, alais: a}]}
- invalid_default: {ROOT/properties/metadata: {type: object, properties: {name: {type: string, default: a}}}}
- unusable_default: {FIELD/a: {type: array, items: {type: string}, x-kubernetes-list-type: set, default: [a, a]}}
- unusable_default: {FIELD/a: {type: object, additionalProperties: {type: string, default: 1}}}
- invalid_example: {FIELD/schedule/format: date, FIELD/schedule/example: '2023-02-29'}
- invalid_enum_value: {FIELD/replicas/enum: ['301', '302']}
- invalid_enum_value: {FIELD/replicas/enum: [1, 2, 1]}
- inapplicable_constraint: {FIELD/mounts/maxLength: 3}
- inapplicable_constraint: {FIELD/schedule/minimum: 1, FIELD/schedule/exclusiveMinimum: true}
- inapplicable_constraint: {FIELD/mounts/items/not: {properties: {alais: {maxLength: 1}}}}
- unsatisfiable_constraint: {FIELD/replicas/minimum: 10, FIELD/replicas/maximum: 1, FIELD/replicas/enum: [5]}
- unsatisfiable_constraint: {FIELD/replicas/maximum: 9223372036854775807}
- unsatisfiable_constraint: {FIELD/replicas/multipleOf: 0}
- unsatisfiable_constraint: {FIELD/schedule/minLength: 3, FIELD/schedule/maxLength: 2}
- unsatisfiable_constraint: {FIELD/mounts/items/required: [mount_path]}
- unsatisfiable_constraint: {FIELD/schedule/pattern: '/^[a-z]+$/'}
- unsatisfiable_constraint: {FIELD/mounts/items/minProperties: 3}
- unsatisfiable_constraint: {FIELD/mounts/items/maxProperties: 0}
- unknown_format: {FIELD/schedule/format: k8s-short-name}
- exclusive_without_bound: {FIELD/replicas/exclusiveMinimum: true}
- unknown_format: {FIELD/schedule/format: ip-v4-address}
- format_type_mismatch: {FIELD/replicas/format: date-time}

- invalid_column: {VERSION/additionalPrinterColumns: [{name: A, type: bool, jsonPath: .spec.schedule}]}
- invalid_column: {VERSION/additionalPrinterColumns: [{name: A, type: string, jsonPath: '{.spec.schedule}'}]}
- column_path_syntax: {VERSION/additionalPrinterColumns: [{name: A, type: string, jsonPath: '.spec.mounts[?(@.alias="a")]'}]}
- unknown_path: {VERSION/additionalPrinterColumns: [{name: A, type: string, jsonPath: .spec.shedule}]}
- unknown_path: {VERSION/additionalPrinterColumns: [{name: A, type: string, jsonPath: .spec.mounts.alias}]}
- unknown_path: {VERSION/additionalPrinterColumns: [{name: A, type: string, jsonPath: '.spec.mounts[?(@.alais=="a")]'}]}
- unknown_path: {VERSION/additionalPrinterColumns: [{name: A, type: string, jsonPath: ".metadata.labels['a.b/c']"}]}
- column_type_mismatch: {VERSION/additionalPrinterColumns: [{name: A, type: integer, jsonPath: .spec.schedule}]}
- duplicate_column:
    VERSION/additionalPrinterColumns:
      - {name: When, type: string, jsonPath: .spec.schedule}
      - {name: WHEN, type: integer, jsonPath: .spec.replicas}
- invalid_scale_path: {VERSION/subresources/scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .spec.replicas}}
- unknown_path: {VERSION/subresources/scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
- scale_type_mismatch:
    ROOT/properties/status: {type: object, properties: {ready: {type: string}}}
    VERSION/subresources/scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.ready}
- status_without_field: {VERSION/subresources/status: {}}
- required_status: {ROOT/properties/status: {type: object}, ROOT/required: [status], VERSION/subresources/status: {}}
- invalid_selectable_field: {VERSION/selectableFields: [{jsonPath: .spec.mounts}]}
- invalid_selectable_field: {VERSION/selectableFields: [{jsonPath: .spec.schedule}, {jsonPath: .spec.schedule}]}
- invalid_selectable_field:
    FIELD/m: {type: object, additionalProperties: {type: string}}
    VERSION/selectableFields:
      [{jsonPath: .spec.m.a}, {jsonPath: .spec.m.b}, {jsonPath: .spec.m.c}, {jsonPath: .spec.m.d}, {jsonPath: .spec.m.e},
       {jsonPath: .spec.m.f}, {jsonPath: .spec.m.g}, {jsonPath: .spec.m.h}, {jsonPath: .spec.m.i}, {jsonPath: .spec.m.j}]

- invalid_rule: {FIELD/replicas/x-kubernetes-validations: [{rule: self > 0, reason: Forbidden}]}
- invalid_rule: {FIELD/replicas/x-kubernetes-validations: [{rule: "self > 0 &&\nself < 9"}]}
- invalid_field_path: {FIELD/mounts/items/x-kubernetes-validations: [{rule: 'true', fieldPath: .mount_path}]}
- invalid_field_path: {FIELD/mounts/x-kubernetes-validations: [{rule: 'true', fieldPath: '[0]'}]}
