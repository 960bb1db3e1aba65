//! Each type of Kubernetes 1.37 that has `DeepClone` and may be a field.

use crdsmith::schemars::JsonSchema;
use crdsmith::{DeepClone, custom_resource};

/// A generic type has its impls only where the argument is one that crdsmith knows.
#[custom_resource]
struct Holder<T> {
    field: T,
}

macro_rules! known {
    ($module:path: $($name:ident)*) => {
        const _: () = {
            use $module as module;
            $(
                implements!(module::$name: DeepClone);
                implements!(Holder<module::$name>: DeepClone + JsonSchema);
            )*
        };
    };
}

known! { k8s_openapi::api::admissionregistration::v1:
    ApplyConfiguration AuditAnnotation ExpressionWarning JSONPatch MatchCondition MatchResources
    MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingAdmissionPolicyBindingSpec
    MutatingAdmissionPolicySpec MutatingWebhook MutatingWebhookConfiguration Mutation
    NamedRuleWithOperations ParamKind ParamRef RuleWithOperations ServiceReference TypeChecking
    ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingAdmissionPolicyBindingSpec
    ValidatingAdmissionPolicySpec ValidatingAdmissionPolicyStatus ValidatingWebhook
    ValidatingWebhookConfiguration Validation Variable WebhookClientConfig
}
known! { k8s_openapi::api::admissionregistration::v1alpha1:
    ApplyConfiguration JSONPatch MatchCondition MatchResources MutatingAdmissionPolicy
    MutatingAdmissionPolicyBinding MutatingAdmissionPolicyBindingSpec MutatingAdmissionPolicySpec
    Mutation NamedRuleWithOperations ParamKind ParamRef Variable
}
known! { k8s_openapi::api::admissionregistration::v1beta1:
    ApplyConfiguration JSONPatch MatchCondition MatchResources MutatingAdmissionPolicy
    MutatingAdmissionPolicyBinding MutatingAdmissionPolicyBindingSpec MutatingAdmissionPolicySpec
    Mutation NamedRuleWithOperations ParamKind ParamRef Variable
}
known! { k8s_openapi::api::apiserverinternal::v1alpha1:
    ServerStorageVersion StorageVersion StorageVersionCondition StorageVersionSpec
    StorageVersionStatus
}
known! { k8s_openapi::api::apps::v1:
    ControllerRevision DaemonSet DaemonSetCondition DaemonSetSpec DaemonSetStatus
    DaemonSetUpdateStrategy Deployment DeploymentCondition DeploymentSpec DeploymentStatus
    DeploymentStrategy ReplicaSet ReplicaSetCondition ReplicaSetSpec ReplicaSetStatus
    RollingUpdateDaemonSet RollingUpdateDeployment RollingUpdateStatefulSetStrategy StatefulSet
    StatefulSetCondition StatefulSetOrdinals StatefulSetPersistentVolumeClaimRetentionPolicy
    StatefulSetSpec StatefulSetStatus StatefulSetUpdateStrategy
}
known! { k8s_openapi::api::authentication::v1:
    BoundObjectReference SelfSubjectReview SelfSubjectReviewStatus TokenRequest TokenRequestSpec
    TokenRequestStatus TokenReview TokenReviewSpec TokenReviewStatus UserInfo
}
known! { k8s_openapi::api::authorization::v1:
    FieldSelectorAttributes LabelSelectorAttributes LocalSubjectAccessReview NonResourceAttributes
    NonResourceRule ResourceAttributes ResourceRule SelfSubjectAccessReview
    SelfSubjectAccessReviewSpec SelfSubjectRulesReview SelfSubjectRulesReviewSpec
    SubjectAccessReview SubjectAccessReviewSpec SubjectAccessReviewStatus SubjectRulesReviewStatus
}
known! { k8s_openapi::api::autoscaling::v1:
    CrossVersionObjectReference HorizontalPodAutoscaler HorizontalPodAutoscalerSpec
    HorizontalPodAutoscalerStatus Scale ScaleSpec ScaleStatus
}
known! { k8s_openapi::api::autoscaling::v2:
    ContainerResourceMetricSource ContainerResourceMetricStatus CrossVersionObjectReference
    ExternalMetricSource ExternalMetricStatus HPAScalingPolicy HPAScalingRules
    HorizontalPodAutoscaler HorizontalPodAutoscalerBehavior HorizontalPodAutoscalerCondition
    HorizontalPodAutoscalerSpec HorizontalPodAutoscalerStatus MetricIdentifier MetricSpec
    MetricStatus MetricTarget MetricValueStatus ObjectMetricSource ObjectMetricStatus
    PodsMetricSource PodsMetricStatus ResourceMetricSource ResourceMetricStatus
}
known! { k8s_openapi::api::batch::v1:
    CronJob CronJobSpec CronJobStatus Job JobCondition JobSchedulingConfiguration JobSpec JobStatus
    JobTemplateSpec PodFailurePolicy PodFailurePolicyOnExitCodesRequirement
    PodFailurePolicyOnPodConditionsPattern PodFailurePolicyRule SuccessPolicy SuccessPolicyRule
    UncountedTerminatedPods
}
known! { k8s_openapi::api::certificates::v1:
    CertificateSigningRequest CertificateSigningRequestCondition CertificateSigningRequestSpec
    CertificateSigningRequestStatus ClusterTrustBundle ClusterTrustBundleSpec PodCertificateRequest
    PodCertificateRequestSpec PodCertificateRequestStatus
}
known! { k8s_openapi::api::certificates::v1beta1:
    ClusterTrustBundle ClusterTrustBundleSpec PodCertificateRequest PodCertificateRequestSpec
    PodCertificateRequestStatus
}
known! { k8s_openapi::api::coordination::v1:
    Lease LeaseSpec
}
known! { k8s_openapi::api::coordination::v1alpha2:
    LeaseCandidate LeaseCandidateSpec
}
known! { k8s_openapi::api::coordination::v1beta1:
    LeaseCandidate LeaseCandidateSpec
}
known! { k8s_openapi::api::core::v1:
    AWSElasticBlockStoreVolumeSource Affinity AppArmorProfile AttachedVolume AzureDiskVolumeSource
    AzureFilePersistentVolumeSource AzureFileVolumeSource Binding CSIPersistentVolumeSource
    CSIVolumeSource Capabilities CephFSPersistentVolumeSource CephFSVolumeSource
    CinderPersistentVolumeSource CinderVolumeSource ClientIPConfig ClusterTrustBundleProjection
    ComponentCondition ComponentStatus ConfigMap ConfigMapEnvSource ConfigMapKeySelector
    ConfigMapNodeConfigSource ConfigMapProjection ConfigMapVolumeSource Container
    ContainerExtendedResourceRequest ContainerImage ContainerPort ContainerResizePolicy
    ContainerRestartRule ContainerRestartRuleOnExitCodes ContainerState ContainerStateRunning
    ContainerStateTerminated ContainerStateWaiting ContainerStatus ContainerUser DaemonEndpoint
    DownwardAPIProjection DownwardAPIVolumeFile DownwardAPIVolumeSource EmptyDirVolumeSource
    EndpointAddress EndpointPort EndpointSubset Endpoints EnvFromSource EnvVar EnvVarSource
    EphemeralContainer EphemeralVolumeSource Event EventSeries EventSource EvictionResponder
    ExecAction FCVolumeSource FileKeySelector FlexPersistentVolumeSource FlexVolumeSource
    FlockerVolumeSource GCEPersistentDiskVolumeSource GRPCAction GitRepoVolumeSource
    GlusterfsPersistentVolumeSource GlusterfsVolumeSource HTTPGetAction HTTPHeader HostAlias HostIP
    HostPathVolumeSource ISCSIPersistentVolumeSource ISCSIVolumeSource ImageVolumeSource
    ImageVolumeStatus KeyToPath Lifecycle LifecycleHandler LimitRange LimitRangeItem LimitRangeSpec
    LinuxContainerUser LoadBalancerIngress LoadBalancerStatus LocalObjectReference LocalVolumeSource
    ModifyVolumeStatus NFSVolumeSource Namespace NamespaceCondition NamespaceSpec NamespaceStatus
    Node NodeAddress NodeAffinity NodeAllocatableMappedResources NodeAllocatableOverheadResources
    NodeAllocatableResourceClaimStatus NodeCondition NodeConfigSource NodeConfigStatus
    NodeDaemonEndpoints NodeFeatures NodePodPreemptionPolicy NodeRuntimeHandler
    NodeRuntimeHandlerFeatures NodeSelector NodeSelectorRequirement NodeSelectorTerm NodeSpec
    NodeStatus NodeSwapStatus NodeSystemInfo ObjectFieldSelector ObjectReference PersistentVolume
    PersistentVolumeClaim PersistentVolumeClaimCondition PersistentVolumeClaimSpec
    PersistentVolumeClaimStatus PersistentVolumeClaimTemplate PersistentVolumeClaimVolumeSource
    PersistentVolumeSpec PersistentVolumeStatus PhotonPersistentDiskVolumeSource Pod PodAffinity
    PodAffinityTerm PodAntiAffinity PodCertificateProjection PodCondition PodDNSConfig
    PodDNSConfigOption PodExtendedResourceClaimStatus PodIP PodOS PodReadinessGate PodResourceClaim
    PodResourceClaimStatus PodSchedulingGate PodSchedulingGroup PodSecurityContext PodSpec PodStatus
    PodTemplate PodTemplateSpec PodVolumeHealth PortStatus PortworxVolumeSource
    PreferredSchedulingTerm Probe ProjectedVolumeSource QuobyteVolumeSource
    RBDPersistentVolumeSource RBDVolumeSource ReplicationController ReplicationControllerCondition
    ReplicationControllerSpec ReplicationControllerStatus ResourceClaim ResourceFieldSelector
    ResourceHealth ResourceQuota ResourceQuotaSpec ResourceQuotaStatus ResourceRequirements
    ResourceStatus SELinuxOptions ScaleIOPersistentVolumeSource ScaleIOVolumeSource ScopeSelector
    ScopedResourceSelectorRequirement SeccompProfile Secret SecretEnvSource SecretKeySelector
    SecretProjection SecretReference SecretVolumeSource SecurityContext Service ServiceAccount
    ServiceAccountTokenProjection ServicePort ServiceSpec ServiceStatus SessionAffinityConfig
    SleepAction StorageOSPersistentVolumeSource StorageOSVolumeSource Sysctl TCPSocketAction Taint
    Toleration TopologySelectorLabelRequirement TopologySelectorTerm TopologySpreadConstraint
    TypedLocalObjectReference TypedObjectReference Volume VolumeDevice VolumeHealthCondition
    VolumeHealthStatus VolumeMount VolumeMountStatus VolumeNodeAffinity VolumeProjection
    VolumeResourceRequirements VolumeStatus VsphereVirtualDiskVolumeSource WeightedPodAffinityTerm
    WindowsSecurityContextOptions
}
known! { k8s_openapi::api::discovery::v1:
    Endpoint EndpointConditions EndpointHints EndpointPort EndpointSlice ForNode ForZone
}
known! { k8s_openapi::api::events::v1:
    Event EventSeries
}
known! { k8s_openapi::api::flowcontrol::v1:
    ExemptPriorityLevelConfiguration FlowDistinguisherMethod FlowSchema FlowSchemaCondition
    FlowSchemaSpec FlowSchemaStatus GroupSubject LimitResponse LimitedPriorityLevelConfiguration
    NonResourcePolicyRule PolicyRulesWithSubjects PriorityLevelConfiguration
    PriorityLevelConfigurationCondition PriorityLevelConfigurationReference
    PriorityLevelConfigurationSpec PriorityLevelConfigurationStatus QueuingConfiguration
    ResourcePolicyRule ServiceAccountSubject Subject UserSubject
}
known! { k8s_openapi::api::lifecycle::v1alpha1:
    Eviction EvictionPodReference EvictionRequest EvictionRequestPodReference EvictionRequestSpec
    EvictionRequestStatus EvictionRequestTarget EvictionSpec EvictionStatus EvictionTarget Requester
    ResponderStatus TargetResponder
}
known! { k8s_openapi::api::networking::v1:
    HTTPIngressPath HTTPIngressRuleValue IPAddress IPAddressSpec IPBlock Ingress IngressBackend
    IngressClass IngressClassParametersReference IngressClassSpec IngressLoadBalancerIngress
    IngressLoadBalancerStatus IngressPortStatus IngressRule IngressServiceBackend IngressSpec
    IngressStatus IngressTLS NetworkPolicy NetworkPolicyEgressRule NetworkPolicyIngressRule
    NetworkPolicyPeer NetworkPolicyPort NetworkPolicySpec ParentReference ServiceBackendPort
    ServiceCIDR ServiceCIDRSpec ServiceCIDRStatus
}
known! { k8s_openapi::api::node::v1:
    Overhead RuntimeClass Scheduling
}
known! { k8s_openapi::api::policy::v1:
    Eviction PodDisruptionBudget PodDisruptionBudgetSpec PodDisruptionBudgetStatus
}
known! { k8s_openapi::api::rbac::v1:
    AggregationRule ClusterRole ClusterRoleBinding PolicyRule Role RoleBinding RoleRef Subject
}
known! { k8s_openapi::api::resource::v1:
    AllocatedDeviceStatus AllocationResult CELDeviceSelector CapacityRequestPolicy
    CapacityRequestPolicyRange CapacityRequirements Counter CounterSet Device
    DeviceAllocationConfiguration DeviceAllocationResult DeviceAttribute DeviceCapacity DeviceClaim
    DeviceClaimConfiguration DeviceClass DeviceClassConfiguration DeviceClassSpec DeviceConstraint
    DeviceCounterConsumption DeviceDerivedAttribute DeviceRequest DeviceRequestAllocationResult
    DeviceSelector DeviceSubRequest DeviceTaint DeviceTaintRule DeviceTaintRuleSpec
    DeviceTaintRuleStatus DeviceTaintSelector DeviceToleration ExactDeviceRequest NetworkDeviceData
    NodeAllocatableMapping NodeAllocatableOverhead NodeAllocatableResource OpaqueDeviceConfiguration
    ResourceClaim ResourceClaimConsumerReference ResourceClaimSpec ResourceClaimStatus
    ResourceClaimTemplate ResourceClaimTemplateSpec ResourcePool ResourceSlice ResourceSliceSpec
}
known! { k8s_openapi::api::resource::v1alpha3:
    DeviceTaint DeviceTaintRule DeviceTaintRuleSpec DeviceTaintRuleStatus DeviceTaintSelector
    PartitionTypeStatus PoolStatus ResourcePoolStatusRequest ResourcePoolStatusRequestSpec
    ResourcePoolStatusRequestStatus ShareableCapacityStatus ShareableSummaryStatus
}
known! { k8s_openapi::api::resource::v1beta1:
    AllocatedDeviceStatus AllocationResult BasicDevice CELDeviceSelector CapacityRequestPolicy
    CapacityRequestPolicyRange CapacityRequirements Counter CounterSet Device
    DeviceAllocationConfiguration DeviceAllocationResult DeviceAttribute DeviceCapacity DeviceClaim
    DeviceClaimConfiguration DeviceClass DeviceClassConfiguration DeviceClassSpec DeviceConstraint
    DeviceCounterConsumption DeviceDerivedAttribute DeviceRequest DeviceRequestAllocationResult
    DeviceSelector DeviceSubRequest DeviceTaint DeviceToleration NetworkDeviceData
    NodeAllocatableMapping NodeAllocatableOverhead NodeAllocatableResource OpaqueDeviceConfiguration
    ResourceClaim ResourceClaimConsumerReference ResourceClaimSpec ResourceClaimStatus
    ResourceClaimTemplate ResourceClaimTemplateSpec ResourcePool ResourceSlice ResourceSliceSpec
}
known! { k8s_openapi::api::resource::v1beta2:
    AllocatedDeviceStatus AllocationResult CELDeviceSelector CapacityRequestPolicy
    CapacityRequestPolicyRange CapacityRequirements Counter CounterSet Device
    DeviceAllocationConfiguration DeviceAllocationResult DeviceAttribute DeviceCapacity DeviceClaim
    DeviceClaimConfiguration DeviceClass DeviceClassConfiguration DeviceClassSpec DeviceConstraint
    DeviceCounterConsumption DeviceDerivedAttribute DeviceRequest DeviceRequestAllocationResult
    DeviceSelector DeviceSubRequest DeviceTaint DeviceTaintRule DeviceTaintRuleSpec
    DeviceTaintRuleStatus DeviceTaintSelector DeviceToleration ExactDeviceRequest NetworkDeviceData
    NodeAllocatableMapping NodeAllocatableOverhead NodeAllocatableResource OpaqueDeviceConfiguration
    ResourceClaim ResourceClaimConsumerReference ResourceClaimSpec ResourceClaimStatus
    ResourceClaimTemplate ResourceClaimTemplateSpec ResourcePool ResourceSlice ResourceSliceSpec
}
known! { k8s_openapi::api::scheduling::v1:
    PriorityClass
}
known! { k8s_openapi::api::scheduling::v1alpha3:
    AllCompositeDisruptionMode AllDisruptionMode BasicSchedulingPolicy
    CompositeBasicSchedulingPolicy CompositeDisruptionMode CompositeGangSchedulingPolicy
    CompositePodGroup CompositePodGroupSchedulingConstraints CompositePodGroupSchedulingPolicy
    CompositePodGroupSpec CompositePodGroupStatus CompositePodGroupTemplate DisruptionMode
    GangSchedulingPolicy PodGroup PodGroupResourceClaim PodGroupResourceClaimStatus
    PodGroupSchedulingConstraints PodGroupSchedulingPolicy PodGroupSpec PodGroupStatus
    PodGroupTemplate SingleCompositeDisruptionMode SingleDisruptionMode TopologyConstraint
    TypedLocalObjectReference Workload WorkloadPodGroupAllDisruptionMode
    WorkloadPodGroupBasicSchedulingPolicy WorkloadPodGroupDisruptionMode
    WorkloadPodGroupGangSchedulingPolicy WorkloadPodGroupResourceClaim
    WorkloadPodGroupSchedulingConstraints WorkloadPodGroupSchedulingPolicy
    WorkloadPodGroupSingleDisruptionMode WorkloadReference WorkloadSpec
}
known! { k8s_openapi::api::scheduling::v1beta1:
    AllCompositeDisruptionMode AllDisruptionMode BasicSchedulingPolicy
    CompositeBasicSchedulingPolicy CompositeDisruptionMode CompositeGangSchedulingPolicy
    CompositePodGroupSchedulingConstraints CompositePodGroupSchedulingPolicy
    CompositePodGroupTemplate DisruptionMode GangSchedulingPolicy PodGroup PodGroupResourceClaim
    PodGroupResourceClaimStatus PodGroupSchedulingConstraints PodGroupSchedulingPolicy PodGroupSpec
    PodGroupStatus PodGroupTemplate SingleCompositeDisruptionMode SingleDisruptionMode
    TopologyConstraint TypedLocalObjectReference Workload WorkloadReference WorkloadSpec
}
known! { k8s_openapi::api::storage::v1:
    CSIDriver CSIDriverSpec CSINode CSINodeDriver CSINodeSpec CSINodeStatus CSIStorageCapacity
    StorageClass StorageHealth StorageHealthCondition TokenRequest VolumeAttachment
    VolumeAttachmentSource VolumeAttachmentSpec VolumeAttachmentStatus VolumeAttributesClass
    VolumeError VolumeNodeResources
}
known! { k8s_openapi::api::storagemigration::v1:
    StorageVersionMigration StorageVersionMigrationSpec StorageVersionMigrationStatus
}
known! { k8s_openapi::api::storagemigration::v1beta1:
    StorageVersionMigration StorageVersionMigrationSpec StorageVersionMigrationStatus
}
known! { k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1:
    CustomResourceColumnDefinition CustomResourceConversion CustomResourceDefinition
    CustomResourceDefinitionCondition CustomResourceDefinitionNames CustomResourceDefinitionSpec
    CustomResourceDefinitionStatus CustomResourceDefinitionVersion CustomResourceSubresourceScale
    CustomResourceSubresourceStatus CustomResourceSubresources CustomResourceValidation
    ExternalDocumentation JSON JSONSchemaProps JSONSchemaPropsOrArray JSONSchemaPropsOrBool
    JSONSchemaPropsOrStringArray SelectableField ServiceReference ValidationRule WebhookClientConfig
    WebhookConversion
}
known! { k8s_openapi::apimachinery::pkg::api::resource:
    Quantity
}
known! { k8s_openapi::apimachinery::pkg::apis::meta::v1:
    APIGroup APIGroupList APIResource APIResourceList APIVersions Condition DeleteOptions
    FieldSelectorRequirement FieldsV1 GroupResource GroupVersionForDiscovery LabelSelector
    LabelSelectorRequirement ListMeta ManagedFieldsEntry MicroTime ObjectMeta OwnerReference Patch
    Preconditions ServerAddressByClientCIDR ShardInfo Status StatusCause StatusDetails Time
}
known! { k8s_openapi::apimachinery::pkg::runtime:
    RawExtension
}
known! { k8s_openapi::apimachinery::pkg::util::intstr:
    IntOrString
}
known! { k8s_openapi::apimachinery::pkg::version:
    Info
}
known! { k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1:
    APIService APIServiceCondition APIServiceSpec APIServiceStatus ServiceReference
}
