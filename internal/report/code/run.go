package code

// What the API server's validation takes, and admission, the scheduler, the kubelet or a controller then holds up.
const (
	TooLarge   Code = "fit/too-large"
	Capacity   Code = "fit/capacity"
	Spread     Code = "fit/spread"
	Rollout    Code = "fit/rollout"
	SharedDisk Code = "fit/shared-disk"
	Budget     Code = "fit/disruption-budget"
	Versioned  Code = "fit/version-in-name"
	Autoscaler Code = "fit/autoscaler"
	Order      Code = "fit/order"
	HookClaim  Code = "fit/hook-claim"
	Volume     Code = "fit/volume"
	Route      Code = "fit/route"
	Webhook    Code = "fit/webhook"
	Identity   Code = "fit/workload-identity"
	Taken      Code = "fit/taken"
	Unsuited   Code = "fit/unsuited-target"
	Sysctl     Code = "fit/sysctl"

	Quota      Code = "admission/quota"
	LimitRange Code = "admission/limit-range"
	Policy     Code = "admission/policy"

	Image       Code = "pod/image"
	Mount       Code = "pod/mount"
	ProbePort   Code = "pod/probe-port"
	RootUser    Code = "pod/root-user"
	Units       Code = "pod/units"
	Variable    Code = "pod/variable"
	DerivedName Code = "pod/derived-name"
)

func runRules() []Rule {
	return []Rule{
		{TooLarge, "A pod asks for more than any node that it may run on has",
			"The scheduler counts its requests against what the platform and the DaemonSets leave of a node, so it would stay Pending.",
			"Lower the request, or add a pool of larger machines. If the nodes have more than Slipway works out, set the pool's allocatable.", false},
		{Capacity, "Workloads need more than their pools have at their largest",
			"Some of their pods would stay Pending, even once the autoscaler has added every node that it may.",
			"Lower the replicas or the requests, or let the pools grow further.", false},
		{Spread, "There are more replicas than anti-affinity, topology spread or a host port has room for",
			"Each node or zone takes only so many of the pods, and the rest would stay Pending.",
			"Lower the replicas, add nodes, or make the rule a preference.", false},
		{Rollout, "A rollout needs room for one more pod, and there is none",
			"The first install works. In an update the new pod waits for room, and the old one waits for the new one.",
			"Set maxUnavailable to 1 or more, or use the strategy Recreate.", false},
		{SharedDisk, "Several pods use a disk that only one node or pod can hold",
			"Pods that land on another node would never start. It is an error where they cannot land on one.",
			"Use one replica, a StatefulSet with volumeClaimTemplates, or a ReadWriteMany volume.", false},
		{Budget, "A disruption budget allows no eviction",
			"The install works, but no node that holds one of the pods can be drained, so node upgrades stall.",
			"Set maxUnavailable: 1, or run more replicas than minAvailable. Give each pod only one budget.", false},
		{Versioned, "A version is part of a selector or of a claim's name",
			"At the next release the server refuses the new selector, or a new and empty claim takes the place of the old one.",
			"Keep versions in labels that nothing selects, and out of the names and labels of claim templates.", false},
		{Autoscaler, "An autoscaler cannot work out its metric, or shares its target",
			"Utilization is a share of the request, so without a request it never scales. Two autoscalers of one target both stop.",
			"Request the resource in each container, or target an averageValue. Keep one autoscaler for each workload.", false},
		{Order, "An object needs one that is installed after it, or is deleted before it",
			"Helm and Argo CD wait for each hook or wave before they go on, so the install would hang or fail.",
			"Make the object that it needs a hook with a lower weight, or move the hook to a later phase. Create a release's namespace with createNamespace.", false},
		{HookClaim, "A claim is a hook",
			"A hook is deleted before it is made again, and the volume's data goes with the claim.",
			"Make it an ordinary object.", false},
		{Volume, "A claim cannot get the volume that it asks for",
			"The volume does not match it, or no driver would make or attach one, so the pods that mount it would not start.",
			"Make the claim and the volume or class agree, as the message describes.", false},
		{Route, "A route cannot attach to its gateway, or may not use its backend",
			"The gateway's controller marks the route as not accepted, and sends it no traffic.",
			"Name a listener that takes the route, widen its allowedRoutes, or add a ReferenceGrant.", false},
		{Webhook, "The API server cannot call a webhook",
			"With the failure policy Fail, every request that the webhook matches is refused.",
			"Give the certificate the Service's name, and keep the webhook's own pods out of its rules.", false},
		{Identity, "A pod and its cluster disagree about workload identity",
			"The pod starts, but gets no token for the cloud, and its calls fail.",
			"Turn the feature on, and give the pod its label and the ServiceAccount its annotation.", false},
		{Taken, "Two objects claim what only one in a cluster can have",
			"The API server refuses the second, or only one of them takes effect.",
			"Give each a port, address or name of its own, or leave the choice to the cluster.", false},
		{Unsuited, "An object refers to one that exists, but is not of the sort that it needs",
			"The reference is ignored, or the pod does not start.",
			"Change the target as the message describes, or refer to another.", false},
		{Sysctl, "A pod sets a sysctl that no kubelet allows",
			"The kubelet refuses the pod with SysctlForbidden, and its controller makes new ones without end.",
			"Allow the sysctl in the kubelet of a pool, and select that pool.", false},

		{Quota, "A ResourceQuota refuses an object, or some of a workload's pods",
			"The API server accepts a workload and then refuses its pods, which shows only in an event.",
			"Set the requests and limits that the quota counts, lower them, or raise the quota.", false},
		{LimitRange, "A LimitRange refuses a pod or a claim",
			"The API server accepts a workload and then refuses its pods, which shows only in an event.",
			"Keep within the range. Set a limit where the default one is below the request.", false},
		{Policy, "A ValidatingAdmissionPolicy refuses an object, or a workload's pods",
			"The API server runs the policy's expressions on the object with its defaults. The message is the policy's own.",
			"Change the object as the message says.", false},

		{Image, "The kubelet cannot parse an image's name",
			"The API server takes any text, and the pod then stays in InvalidImageName.",
			"Write it as registry/repository:tag, with the repository in lower case.", false},
		{Mount, "A volume cannot be mounted where or how a container asks",
			"The runtime would not start the container, or it would find an empty folder in place of a file.",
			"Mount it at another path, or as the message describes.", false},
		{ProbePort, "A probe or a hook names a port that its container lacks",
			"The kubelet cannot run it. A pod with such a readiness or startup probe never becomes ready.",
			"Name a port of the same container, or give the number.", false},
		{RootUser, "A container must not run as root, and is set to run as user 0",
			"The kubelet refuses to start it.",
			"Set another runAsUser, or set runAsNonRoot: false on that container.", false},
		{Units, "An amount of memory or storage is in the wrong unit",
			"The suffix m means thousandths of a byte, and no suffix means bytes. No container starts with so small a limit.",
			"Write Mi or Gi.", false},
		{Variable, "An environment variable is set twice, or used before it is set",
			"Only the last value counts, and server-side apply refuses the repeat. A $(NAME) that comes later in the list stays as it is.",
			"Set each variable once, before those that use it.", false},
		{DerivedName, "A name or label that a controller derives is refused",
			"The API server takes the workload, and then it or the kubelet refuses each pod, Job or claim that is made from it.",
			"Shorten the workload's name, or correct the label.", false},
	}
}
