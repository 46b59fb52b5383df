package fit

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/kube/pods"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// hold says how widely a claim's volume can be used at one time.
type hold uint8

const (
	byMany hold = iota
	// byLikelyOneNode is ReadWriteOnce with a driver that is not known. Some do not enforce it.
	byLikelyOneNode
	byOneNode
	byOnePod
)

func (s *storage) holdOf(claim member) hold {
	modes := accessModes(claim.spec())
	if slices.Contains(modes, string(corev1.ReadWriteOncePod)) {
		return byOnePod
	}
	if !slices.Equal(modes, []string{string(corev1.ReadWriteOnce)}) {
		return byMany
	}
	class, _ := s.classOf(claim.Defaulted)
	provisioner := cmp.Or(class.provisioner, class.name, classAskedBy(claim.Defaulted).Str())
	if volume, bound := s.volumeOf(claim); bound {
		provisioner = volume.spec().Get("csi", "driver").Str()
		if provisioner == "" || len(accessModes(volume.spec())) > 1 {
			return byMany
		}
	}
	// A volume on a node's own disk draws all its pods to that node, and a file share is mounted anywhere.
	isLax := func(part string) bool { return strings.Contains(provisioner, part) }
	switch d := driverOf(provisioner); {
	case d.disk:
		return byOneNode
	case d.cloud != "" || slices.ContainsFunc(strings.Fields("local hostpath no-provisioner lvm zfs nfs smb cephfs efs azurefile"), isLax):
		return byMany
	}
	return byLikelyOneNode
}

// staysOnOneNode reports whether a workload's pods may all be bound to one node.
func (x *index) staysOnOneNode(w workload) bool {
	spec := w.podSpec()
	byAffinity := spec.Get("affinity", "podAffinity").IsSet() || spec.Get("affinity").Is(tree.Unknown)
	byName := func(n *tree.Node) bool { return n.Text == corev1.LabelHostname || n.Text == "metadata.name" }
	isPinned := spec.Get("nodeName").IsSet() || spec.Get("nodeSelector", corev1.LabelHostname) != nil || spec.Get("affinity", "nodeAffinity", required).Any(byName)
	isOnlyNode := len(x.Platform.Pools) == 1 && mostNodes(&x.Platform.Pools[0]) == 1 && len(x.byKind["NodePool"]) == 0
	return byAffinity || isPinned || isOnlyNode
}

// checkSharedDisks reports pods that must run side by side, and use one disk.
func (x *index) checkSharedDisks() {
	holders := map[*kube.Object]claimUse{}
	for _, w := range x.workloads() {
		replicas := x.pods.Replicas(w.Object)
		if w.Incomplete || replicas.Most == 0 && w.Kind != "DaemonSet" {
			continue
		}
		reported := false
		for _, use := range x.claimsUsedBy(w) {
			h := x.storage.holdOf(use.claim)
			if h == byMany || h != byOnePod && x.staysOnOneNode(w) {
				continue
			}
			other, held := holders[use.claim.Object]
			holders[use.claim.Object] = use
			if !reported && held && other.by.key() != w.key() {
				x.reportTwoHolders(other, use, h)
				reported = true
			}
			reported = reported || x.checkOwnDisk(use, h, replicas)
		}
	}
}

func (x *index) reportTwoHolders(first, second claimUse, h hold) {
	effect := "which one node holds at a time, so they run only if they land together"
	if h == byOnePod {
		effect = "which one pod holds at a time"
	}
	isLasting := func(u claimUse) bool { return x.pods.Replicas(u.by.Object).Least > 0 }
	x.log.Add(errorUnless(h != byOnePod || !isLasting(first) || !isLasting(second)), code.SharedDisk, second.pos(), "%s and %s both use %s, %s", first.by, second.by, second.claim, effect).
		Note(first.pos(), "the other uses it here").Hint("give each a claim of its own, or use a ReadWriteMany volume")
}

// checkOwnDisk reports a disk under several pods of one workload, and returns whether it did.
func (x *index) checkOwnDisk(use claimUse, h hold, replicas pods.Replicas) bool {
	w := use.by
	const hint = "use one replica, a StatefulSet with volumeClaimTemplates, or a ReadWriteMany volume"
	apart := slices.ContainsFunc(slices.Concat(w.antiAffinities(), w.hostPorts()), func(e exclusion) bool {
		return e.key == corev1.LabelHostname || e.key == corev1.LabelTopologyZone || e.key == nodeName
	})
	var finding *report.Finding
	switch {
	case w.Kind == "DaemonSet":
		finding = x.log.Warn(code.SharedDisk, use.pos(), "%s uses %s, which one node holds at a time, so its pods start on only one node", w, use.claim).
			Hint("use a hostPath, an ephemeral volume, or a ReadWriteMany volume")
	case replicas.Least > 1 && h == byOnePod:
		finding = x.log.Error(code.SharedDisk, replicas.Pos, "%s has %d replicas, and uses %s, which one pod holds at a time", w, replicas.Least, use.claim).Hint(hint)
	case replicas.Least > 1 && apart:
		finding = x.log.Add(errorUnless(h != byOneNode), code.SharedDisk, replicas.Pos, "%s has %d replicas that must be on different nodes, and uses %s, which one node holds at a time", w, replicas.Least, use.claim).Hint(hint)
	case replicas.Most > 1:
		finding = x.log.Warn(code.SharedDisk, replicas.Pos, "%s may have %d replicas, and uses %s, which one node holds at a time, so those on other nodes would never start", w, replicas.Most, use.claim).Hint(hint)
	case pods.MustSurge(w.Object, replicas.Most):
		finding = x.log.Warn(code.Rollout, pods.StrategyPos(w.Object), "a rollout of %s may hang: the new pod waits for %s, and the old pod holds that until the new one is ready", w, use.claim).
			Hint("set strategy: {type: Recreate}")
	default:
		return false
	}
	finding.Note(use.claim.spec().At("accessModes"), "the claim is %s", accessModes(use.claim.spec())[0])
	return true
}
