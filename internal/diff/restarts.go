package diff

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/diff/compare"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
	"github.com/slipway/slipway/plan"
)

// keepsPodsRunning reports whether an object has pods that outlast a deploy.
func keepsPodsRunning(i *item) bool {
	replicas, known := spec(i.Object).Get("replicas").Int()
	isRollout := i.key.groupKind == groupKind{"argoproj.io", "Rollout"}
	return (i.is("Deployment", "StatefulSet", "DaemonSet", "Pod") || isRollout) && (!known || replicas > 0)
}

// rolls reports whether a new template replaces a workload's pods.
func rolls(i *item) bool {
	s := spec(i.Object)
	replicas, known := s.Get("replicas").Int()
	partition, _ := s.Get("updateStrategy", "rollingUpdate", "partition").Int()
	held := s.Get("paused").True() || s.Get("updateStrategy", "type").Str() == "OnDelete" || known && partition >= replicas
	return keepsPodsRunning(i) && !held
}

func restarts(s *step) bool {
	if s.new.is("Pod") {
		return slices.ContainsFunc(s.differences, func(d compare.Difference) bool { return d.Path.Is("spec", "containers", "*", "image") })
	}
	return rolls(s.new) && keepsPodsRunning(s.old) && len(compare.Under(s.differences, "spec", "template")) > 0
}

// checkStaleConfig finds the pods that read a ConfigMap or a Secret which changes, and that do not restart.
func (c *comparison) checkStaleConfig() {
	changed := map[objectKey]*step{}
	for _, s := range c.kept {
		if s.new.is("ConfigMap", "Secret") && s.action != "" && !s.refused && len(changedData(s, "")) > 0 {
			changed[s.new.key] = s
		}
	}
	if len(changed) == 0 {
		return
	}
	stale := map[*step][]use{}
	for _, s := range c.kept {
		if s.restarts || s.refused || !keepsPodsRunning(s.new) || s.new.role == hook {
			continue
		}
		for _, u := range usesOf(s.new) {
			config := changed[u.key]
			switch {
			case config == nil:
			case restartsUnseen(s.new):
				s.action = plan.Update
				s.restarts = rolls(s.new)
			case u.readOnce && len(changedData(config, u.dataKey)) > 0 && !isReloaded(s.new) && len(compare.Under(s.differences, "spec", "template")) == 0:
				stale[config] = append(stale[config], u)
			}
		}
	}
	for _, s := range c.kept {
		if uses := stale[s]; uses != nil {
			c.reportStale(s, uses)
		}
	}
}

// changedData returns the differences in the data of a ConfigMap or Secret, or in one key of it.
func changedData(s *step, key string) []compare.Difference {
	all := slices.Concat(compare.Under(s.differences, "data"), compare.Under(s.differences, "binaryData"))
	return slices.DeleteFunc(all, func(d compare.Difference) bool { return key != "" && d.Path.Last() != key })
}

// restartsUnseen reports whether a pod template has an annotation that is not known, such as the checksum of a random password.
func restartsUnseen(i *item) bool {
	return spec(i.Object).Get("template", "metadata", "annotations").HasUnknown()
}

// isReloaded reports whether a workload asks Reloader or Wave to restart it when its configuration changes.
func isReloaded(i *item) bool {
	all := slices.Concat(i.annotations().Entries(), spec(i.Object).Get("template", "metadata", "annotations").Entries())
	return slices.ContainsFunc(all, func(f tree.Field) bool {
		return strings.Contains(f.Key, "reloader.stakater.com/") || strings.HasPrefix(f.Key, "wave.pusher.com/")
	})
}

func (c *comparison) reportStale(config *step, uses []use) {
	hint := "put a checksum of it into an annotation of the pod template, or run kubectl rollout restart after the deploy"
	if r := config.new.owner.release; r != nil && r.Chart != nil {
		hint = "annotate the pod template with !checksum " + config.new.Kind + "/NAME, or run kubectl rollout restart after the deploy"
	}
	c.reportAt(diag.Warning, code.ChangeStaleConfig, config, changedData(config, uses[0].dataKey)[0],
		"%s changes%s, but the pods of %s keep the old value until they restart", config.new, c.where(), display.Some(userNames(uses), 4)).
		Note(c.new.Fleet.Trace(c.ctx, uses[0].at).Pos, "it is read here, once, when a container starts").
		Hint("%s", hint)
}
