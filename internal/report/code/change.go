package code

// Findings of slipway diff.
const (
	ChangeRefused     Code = "change/refused"
	ChangeOwner       Code = "change/owner"
	ChangeHelmVersion Code = "change/helm-version"
	ChangeInUse       Code = "change/in-use"
	ChangeDataLoss    Code = "change/data-loss"
	ChangeLeftBehind  Code = "change/left-behind"
	ChangeNotApplied  Code = "change/not-applied"
	ChangeStaleConfig Code = "change/stale-config"
	ChangePlatform    Code = "change/platform"
	ChangeDisruption  Code = "change/disruption"
	ChangeEviction    Code = "change/eviction"
	ChangeNoPool      Code = "change/no-pool"
)

func changeRules() []Rule {
	return []Rule{
		{ChangeRefused, "The API server refuses an update",
			"Both revisions are valid, but the field cannot change once the object exists. The deploy stops there, with the objects before it already changed.",
			"Keep the old value, or give the object a new name. The hint says how to keep its pods and data.", false},
		{ChangeOwner, "A release takes an object that is not its own",
			"Helm refuses the upgrade if an object that the release adds already exists, and belongs to another release or to none.",
			"Let the old owner give it up first, or hand it over by its meta.helm.sh annotations.", false},
		{ChangeHelmVersion, "An upgrade fails with either Helm 3 or Helm 4",
			"Helm 4 uses server-side apply, and Helm 3 patches objects. The message says which one fails.",
			"Follow the hint, or silence the code if you deploy with the other.", false},
		{ChangeInUse, "Something is deleted that is still used",
			"What refers to it stops working, at once or when its pods next start.",
			"Keep the object, or remove its users in the same change.", false},
		{ChangeDataLoss, "A change deletes data",
			"A claim takes its volume with it, a Namespace all that is in it, and a CRD all its objects.",
			"Mark the object to be kept, and deploy that first. If the data may go, merge the change as it is.", false},
		{ChangeLeftBehind, "Something is removed from the files, but keeps running",
			"Nothing deletes it: a release that helmfile no longer lists, a hook, a host of k0s, a cluster.",
			"Remove it as the hint says, or keep it in the files.", false},
		{ChangeNotApplied, "A change does not reach the cluster",
			"The deploy passes, and the old value stays. For example, Helm reads crds/ only at the first install.",
			"Apply that part by other means, as the hint says.", false},
		{ChangeStaleConfig, "Configuration changes, and its pods do not restart",
			"Variables, and files that are mounted by subPath, keep their values until a pod is replaced.",
			"Put a checksum of the ConfigMap or Secret into the pod template, or restart the workload after the deploy.", false},
		{ChangePlatform, "The platform refuses a change",
			"Azure, Terraform or k0sctl cannot get from the old state to the new one, as with a lower version or another address range.",
			"Keep the old value, go in steps, or add a new pool or cluster beside the old one.", false},
		{ChangeDisruption, "A change replaces, reimages or deletes nodes",
			"It works, but the pods there are stopped, or their connections break.",
			"Plan for it. To keep capacity, add a new pool first and remove the old one afterwards.", false},
		{ChangeEviction, "A change stops running pods",
			"A NoExecute taint evicts the pods that do not tolerate it, a DaemonSet leaves the nodes that it no longer selects, and a workload that is deleted or scaled down loses its pods.",
			"Add the toleration or the label first, or use NoSchedule, which evicts nothing.", false},
		{ChangeNoPool, "A change of nodes leaves pods with nowhere to go",
			"The workload could run on a pool that is removed, or whose labels or taints change, and can run on no other.",
			"Change the workload's selector or tolerations first, or keep a pool that takes it.", false},
	}
}
