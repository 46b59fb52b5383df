package fit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// phase is a part of a first install. The installer finishes one before it begins the next.
type phase int

const (
	before phase = iota
	during
	after
	// never is that of a hook which a first install does not run.
	never
)

// step is when a first install makes an object.
type step struct {
	phase phase
	// weight is Helm's hook weight, or Argo CD's sync wave.
	weight int
	// name orders Helm's hooks of one weight. It is empty for others, which are applied together.
	name string
	// event is what makes it a hook, such as pre-install, and is empty for an ordinary object.
	event string
}

func (s step) compare(other step) int {
	return cmp.Or(cmp.Compare(s.phase, other.phase), cmp.Compare(s.weight, other.weight), cmp.Compare(s.name, other.name))
}

// String continues "it is".
func (s step) String() string {
	switch {
	case s.event != "" && s.weight != 0:
		return "a " + s.event + " hook of weight " + strconv.Itoa(s.weight)
	case s.event != "":
		return "a " + s.event + " hook"
	case s.weight != 0:
		return "in sync wave " + strconv.Itoa(s.weight)
	}
	return "an ordinary object"
}

const (
	helmWeight = "helm.sh/hook-weight"
	argoWave   = "argocd.argoproj.io/sync-wave"
)

func (m member) weight(annotations ...string) int {
	for _, key := range annotations {
		if weight, err := strconv.Atoi(m.annotations().Get(key).Str()); err == nil {
			return weight
		}
	}
	return 0
}

func (m member) helmStep() step {
	events := m.Listed(kube.HelmHook)
	// A name that is not known may come after any other.
	s := step{weight: m.weight(helmWeight), name: cmp.Or(m.Name, "~")}
	switch {
	case len(events) == 0:
		return step{phase: during}
	case slices.Contains(events, "pre-install"):
		s.event = "pre-install"
	case slices.Contains(events, "post-install"):
		s.phase = after
		s.event = "post-install"
	default:
		s.phase = never
		s.event = events[0]
	}
	return s
}

// argoStep reads Helm's annotations as Argo CD does, where its own are absent.
func (m member) argoStep() step {
	events := m.Listed(kube.ArgoHook)
	if len(events) == 0 {
		events = m.Listed(kube.HelmHook)
	}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(events, name) })
	}
	s := step{phase: during, weight: m.weight(argoWave, helmWeight)}
	switch {
	case len(events) == 0:
	case has("presync", "pre-install", "pre-upgrade"):
		s.phase = before
		s.event = "PreSync"
	case has("sync"):
		s.event = "Sync"
	case has("postsync", "post-install", "post-upgrade"):
		s.phase = after
		s.event = "PostSync"
	default:
		s.phase = never
		s.event = events[0]
	}
	return s
}

// installerOf returns the tool whose order counts for two objects of a release, and whether that tool surely installs them.
func installerOf(a, b member) (tool Installer, sure bool) {
	has := func(key string) bool { return a.annotations().Get(key) != nil || b.annotations().Get(key) != nil }
	switch given := a.release.Installer; {
	case given == ArgoCD || given == Flux:
		return given, true
	case has(kube.HelmHook):
		return Helm, given == Helm
	case has(kube.ArgoHook) || has(argoWave):
		return ArgoCD, false
	}
	return Flux, true // Neither is a hook, so there is no order.
}

// checkInstallOrder checks that what a workload's pods need is there by the time that the installer waits for them.
func (x *index) checkInstallOrder(w workload) {
	if w.makesNoPods() || w.Kind == "CronJob" {
		return
	}
	needs := append(w.needs(), need{kind: "PriorityClass", name: w.podSpec().Get("priorityClassName")})
	seen := map[objectKey]bool{}
	for _, n := range needs {
		key := objectKey{n.kind, w.Namespace, n.name.Str()}
		if n.kind == "PriorityClass" {
			key.namespace = ""
		}
		if !seen[key] && x.checkComesFirst(w, key, n.name.At()) {
			return
		}
		seen[key] = true
	}
	if !w.Hook().IsSet() {
		return
	}
	if w.Namespace != w.release.Namespace && x.placed(w.member) {
		x.checkComesFirst(w, objectKey{kind: "Namespace", name: w.Namespace}, w.Defaulted.At("metadata", "namespace"))
	}
	x.checkHookRights(w)
}

// maker returns the one object that is or makes another, if it is of the user's release.
func (x *index) maker(key objectKey, user member) (member, bool) {
	found := x.byName[key]
	if len(found) == 0 && key.kind == "Secret" && user.Hook().IsSet() {
		found = x.makers().sources[key]
	}
	if len(found) != 1 || found[0].release != user.release || !x.together(found[0], user) || inEveryNamespace(key) || x.listed(key) {
		return member{}, false
	}
	return found[0], found[0].hasKnownStep() && user.hasKnownStep()
}

// hasKnownStep reports whether the annotations that order an install are all known.
func (m member) hasKnownStep() bool {
	if m.Defaulted.Get("metadata").Is(tree.Unknown) || m.annotations().Is(tree.Unknown) {
		return false
	}
	isUnknown := func(key string) bool { return m.annotations().Get(key).Is(tree.Unknown) }
	return !slices.ContainsFunc([]string{kube.HelmHook, kube.ArgoHook, helmWeight, argoWave}, isUnknown)
}

// checkComesFirst reports an object that a workload needs and that is not there in time, and returns whether it did.
func (x *index) checkComesFirst(w workload, key objectKey, at tree.Pos) bool {
	needed, found := x.maker(key, w.member)
	if !found {
		return false
	}
	tool, sure := installerOf(w.member, needed)
	if tool == Flux {
		return false
	}
	user := w.helmStep()
	target := needed.helmStep()
	// Helm waits for a hook only if it is a Job or a Pod, and for ordinary objects only when it is told to.
	waits := user.event != "" && (w.Kind == "Job" || w.Kind == "Pod") || user.event == "" && w.release.Waits
	if tool == ArgoCD {
		user = w.argoStep()
		target = needed.argoStep()
		waits = true
	}
	// A hook of both phases is made again for the later one.
	if user.phase == after && target.phase == before && needed.isDeletedOnSuccess(tool) && needed.runsAfter() {
		target.phase = after
	}
	subject := w.String()
	if user.event != "" {
		subject = "the " + user.event + " hook " + subject
	}
	switch {
	case target.event == "skip":
		return false // Something other than Argo CD makes it.
	case user.phase == never:
		return tool == Helm && x.checkDeleteHook(w, needed, at)
	case target.phase == never || waits && user.compare(target) < 0:
		when := "is installed only after it"
		if target.phase == never {
			when = "a first install does not make"
		}
		x.log.Add(errorUnless(!sure), code.Order, at, "%s needs %s, which %s", subject, needed, when).
			Note(needed.namePos(), "it is %s", target).Hint("%s", orderHint(tool, user))
	case target.event != "" && user.phase > target.phase && needed.isDeletedOnSuccess(tool) && key.kind == needed.Kind:
		x.log.Add(errorUnless(!sure || tool == ArgoCD), code.Order, at, "%s needs %s, which is deleted once its hooks have succeeded", subject, needed).
			Note(needed.namePos(), "it is %s, with a delete policy", target).Hint("make it an ordinary object, or use only the policy before-hook-creation")
	default:
		return false
	}
	return true
}

func (m member) runsAfter() bool {
	return slices.ContainsFunc(slices.Concat(m.Listed(kube.HelmHook), m.Listed(kube.ArgoHook)), func(event string) bool {
		return event == "post-install" || event == "post-upgrade" || event == "postsync"
	})
}

func orderHint(tool Installer, user step) string {
	switch {
	case user.event == "" && tool == ArgoCD:
		return "put it in the same sync wave, or in an earlier one"
	case user.event == "":
		return "make it an ordinary object, or a pre-install hook"
	case tool == ArgoCD:
		return "make it a " + user.event + " hook of an earlier sync-wave, or run this hook later"
	}
	return "make it a " + user.event + " hook with a lower " + helmWeight + ", or run this hook later"
}

func (m member) isDeletedOnSuccess(tool Installer) bool {
	byHelm := slices.Contains(m.Listed("helm.sh/hook-delete-policy"), "hook-succeeded")
	return byHelm || tool == ArgoCD && slices.Contains(m.Listed("argocd.argoproj.io/hook-delete-policy"), "hooksucceeded")
}

// checkDeleteHook reports a post-delete hook that needs an ordinary object, and returns whether it did.
func (x *index) checkDeleteHook(w workload, needed member, at tree.Pos) bool {
	isKept := needed.Hook().IsSet() || needed.annotations().Get("helm.sh/resource-policy") != nil
	if isKept || !slices.Contains(w.Listed(kube.HelmHook), "post-delete") {
		return false
	}
	x.log.Warn(code.Order, at, "the post-delete hook %s needs %s, which Helm deletes first", w, needed).
		Note(needed.namePos(), "it is an ordinary object").Hint("make it a post-delete hook with a lower %s", helmWeight)
	return true
}

// checkHookRights warns of a hook that runs before the only bindings of its ServiceAccount are installed.
func (x *index) checkHookRights(w workload) {
	bindings := x.makers().bindings[objectKey{"ServiceAccount", w.Namespace, w.account().Str()}]
	if len(bindings) == 0 || w.account().Str() == "" || w.helmStep().phase != before || w.release.Installer == Flux {
		return
	}
	isEarly := func(m member) bool { return m.release != w.release || m.Hook().IsSet() }
	if !slices.ContainsFunc(bindings, isEarly) {
		x.log.Warn(code.Order, w.account().Pos, "the pre-install hook %s runs before %s is installed, so it has none of its rights", w, bindings[0]).
			Note(bindings[0].namePos(), "it is an ordinary object").Hint("make the binding and its role pre-install hooks with a lower %s", helmWeight)
	}
}

// checkHookClaim warns of a claim that the installer deletes, to make it anew.
func (x *index) checkHookClaim(claim member) {
	hook := claim.Hook()
	if !hook.Is(tree.String) || claim.IsTest() || claim.release.Installer == Flux || strings.EqualFold(hook.Text, "Skip") {
		return
	}
	policies := slices.Concat(claim.Listed("helm.sh/hook-delete-policy"), claim.Listed("argocd.argoproj.io/hook-delete-policy"))
	onlyOnFailure := len(policies) > 0 && !slices.ContainsFunc(policies, func(policy string) bool { return !strings.HasSuffix(policy, "failed") })
	// Helm runs an install hook once. Argo CD runs it at each sync.
	isOnce := claim.annotations().Get(kube.ArgoHook) == nil && claim.release.Installer != ArgoCD && !claim.isDeletedOnSuccess(Helm) &&
		!slices.ContainsFunc(claim.Listed(kube.HelmHook), func(event string) bool { return !strings.HasSuffix(event, "-install") })
	switch {
	case onlyOnFailure:
	case isOnce:
		x.log.Warn(code.HookClaim, hook.Pos, "%s is a hook, so a second install of the release, or a sync by Argo CD, deletes it with its data", claim).
			Hint("make it an ordinary object; helm.sh/resource-policy: keep protects one")
	default:
		x.log.Warn(code.HookClaim, hook.Pos, "%s is a hook, so it is deleted with its data whenever that hook runs", claim).
			Hint("make it an ordinary object; helm.sh/resource-policy: keep protects one")
	}
}
