package fit

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// need is a reference from a pod to an object in its namespace.
type need struct {
	kind string
	name *tree.Node
	// ref holds the name of a ConfigMap or Secret, with the keys that are read. It is nil for other kinds.
	ref *tree.Node
}

// needs returns the objects that the pods of a workload cannot start without.
func (w workload) needs() []need {
	spec := w.podSpec()
	var needs []need
	add := func(kind string, name, ref *tree.Node) {
		optional := ref.Get("optional")
		if name.Is(tree.String) && name.Text != "" && !optional.True() && !optional.Is(tree.Unknown) {
			needs = append(needs, need{kind, name, ref})
		}
	}
	data := func(kind string, ref *tree.Node) { add(kind, cmp.Or(ref.Get("name"), ref.Get("secretName")), ref) }
	add("ServiceAccount", w.account(), nil)
	for _, container := range w.containers() {
		for _, from := range container.Get("envFrom").Elements() {
			data("ConfigMap", from.Get("configMapRef"))
			data("Secret", from.Get("secretRef"))
		}
		for _, variable := range container.Get("env").Elements() {
			data("ConfigMap", variable.Get("valueFrom", "configMapKeyRef"))
			data("Secret", variable.Get("valueFrom", "secretKeyRef"))
		}
	}
	for _, volume := range spec.Get("volumes").Elements() {
		data("ConfigMap", volume.Get("configMap"))
		data("Secret", volume.Get("secret"))
		for _, projected := range volume.Get("projected", "sources").Elements() {
			data("ConfigMap", projected.Get("configMap"))
			data("Secret", projected.Get("secret"))
		}
		if !w.hasClaimTemplate(volume.Get("name").Str()) {
			add("PersistentVolumeClaim", volume.Get("persistentVolumeClaim", "claimName"), nil)
		}
	}
	return needs
}

// account returns the name of the pods' ServiceAccount as it is written, or nil.
func (w workload) account() *tree.Node {
	account := w.podSpec().Get("serviceAccountName")
	if account != nil && account.Defaulted {
		return w.podSpec().Get("serviceAccount") // The old name of the field, which is the line to point at.
	}
	return account
}

// checkPod checks all that the pods of a workload refer to.
func (r *references) checkPod(w workload) {
	r.checkPullSecrets(w.member, w.podSpec())
	for _, n := range w.needs() {
		if target, ok := r.require(w.member, n.kind, n.name); ok && n.ref != nil {
			r.checkKeys(w, n.ref, target)
		}
	}
}

// hasClaimTemplate reports whether a StatefulSet has a claim template, which replaces the volume of its name.
func (w workload) hasClaimTemplate(name string) bool {
	return slices.ContainsFunc(w.spec().Get("volumeClaimTemplates").Elements(), func(claim *tree.Node) bool {
		return claim.Get("metadata", "name").Str() == name
	})
}

// checkPullSecrets checks the imagePullSecrets of a pod's spec or of a ServiceAccount.
func (r *references) checkPullSecrets(m member, holder *tree.Node) {
	for _, secret := range holder.Get("imagePullSecrets").Elements() {
		r.require(m, "Secret", secret.Get("name"))
	}
}

// checkKeys checks the keys that a reference reads of a ConfigMap or Secret.
func (r *references) checkKeys(w workload, ref *tree.Node, target member) {
	if ref.Get("key") == nil && ref.Get("items") == nil || r.controllerAddsKeys(target) {
		return
	}
	keys, known := dataKeys(target)
	if !known {
		return
	}
	r.checkKey(w, ref.Get("key"), target, keys)
	for _, item := range ref.Get("items").Elements() {
		r.checkKey(w, item.Get("key"), target, keys)
	}
}

// dataKeys returns the keys of a ConfigMap or Secret, and whether all of them are known.
func dataKeys(m member) (keys []string, known bool) {
	for _, field := range []string{"data", "stringData", "binaryData"} {
		data := m.Defaulted.Get(field)
		if data.Is(tree.Unknown) {
			return nil, false
		}
		keys = append(keys, data.Keys()...)
	}
	return keys, true
}

// controllerAddsKeys reports whether a ConfigMap or Secret gets keys that the files do not show.
func (x *index) controllerAddsKeys(m member) bool {
	if x.makers().fills(m) || m.Defaulted.Get("type").Str() == string(corev1.SecretTypeServiceAccountToken) {
		return true
	}
	return slices.ContainsFunc(m.annotations().Entries(), func(f tree.Field) bool {
		return strings.HasPrefix(f.Key, "secret-generator.v1.mittwald.de/") ||
			f.Key == "replicator.v1.mittwald.de/replicate-from" ||
			f.Key == "reflector.v1.k8s.emberstack.com/reflects"
	})
}

func (r *references) checkKey(w workload, key *tree.Node, target member, keys []string) {
	if !key.Is(tree.String) || slices.Contains(keys, key.Text) {
		return
	}
	if len(keys) == 0 {
		r.log.Warn(code.MissingKey, key.Pos, "%s reads the key %s of %s, which is empty unless something fills it", w, key.Text, target).
			Note(target.namePos(), "it is declared here")
		return
	}
	r.log.Error(code.MissingKey, key.Pos, "%s reads the key %s, which %s does not have", w, key.Text, target).
		Note(target.namePos(), "it has %s", display.Some(keys, 10)).
		Hint("%s", suggest.Hint(key.Text, keys))
}
