package fit

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/report/suggest"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// checkPodTargets checks that what a workload's pods refer to is of the sort that they use it as.
func (x *index) checkPodTargets(w workload) {
	for _, ref := range w.podSpec().Get("imagePullSecrets").Elements() {
		secret, found := x.find("Secret", w.Namespace, ref.Get("name").Str())
		if !found {
			continue
		}
		if kind := secret.Defaulted.Get("type"); kind.Is(tree.String) && !strings.HasPrefix(kind.Text, "kubernetes.io/docker") && !x.controllerAddsKeys(secret) {
			x.log.Warn(code.Unsuited, ref.At("name"), "%s pulls images with %s, which the kubelet ignores, since its type is %s", w, secret, kind.Text).
				Note(secret.Defaulted.At("type"), "the Secret is here").Hint("give it the type %s", corev1.SecretTypeDockerConfigJson)
		}
	}
	for _, ref := range w.podSpec().Get("resourceClaims").Elements() {
		x.warnIfAbsent(w.member, "ResourceClaim", w.Namespace, ref.Get("resourceClaimName"))
		x.warnIfAbsent(w.member, "ResourceClaimTemplate", w.Namespace, ref.Get("resourceClaimTemplateName"))
	}
	volumes := map[string]*tree.Node{}
	for _, volume := range w.podSpec().Get("volumes").Elements() {
		volumes[volume.Get("name").Str()] = volume
		x.warnIfAbsent(w.member, "Secret", w.Namespace, cmp.Or(volume.Get("csi", "nodePublishSecretRef", "name"), volume.Get("azureFile", "secretName")))
		if csi := volume.Get("csi"); csi.Get("driver").Str() == "secrets-store.csi.k8s.io" {
			x.warnIfAbsent(w.member, "SecretProviderClass", w.Namespace, csi.Get("volumeAttributes", "secretProviderClass"))
		}
	}
	claims := map[string]*tree.Node{}
	for _, use := range x.claimsUsedBy(w) {
		claims[use.volume.Get("name").Str()] = use.claim.spec()
	}
	for _, template := range w.spec().Get("volumeClaimTemplates").Elements() {
		claims[template.Get("metadata", "name").Str()] = template.Get("spec")
	}
	for _, container := range w.containers() {
		for _, mount := range container.Get("volumeMounts").Elements() {
			x.checkVolumeMode(w, mount, claims[mount.Get("name").Str()], corev1.PersistentVolumeFilesystem)
			x.checkSubPath(w, mount.Get("subPath"), volumes[mount.Get("name").Str()])
		}
		for _, device := range container.Get("volumeDevices").Elements() {
			x.checkVolumeMode(w, device, claims[device.Get("name").Str()], corev1.PersistentVolumeBlock)
		}
	}
}

// checkVolumeMode checks an item of volumeMounts or volumeDevices against the spec of its claim, which may be nil.
func (x *index) checkVolumeMode(w workload, item, claim *tree.Node, needed corev1.PersistentVolumeMode) {
	if claim.Is(tree.Map) && !claim.Get("volumeMode").Is(tree.Unknown) && volumeMode(claim) != string(needed) {
		x.log.Add(errorUnless(w.makesNoPods()), code.Unsuited, item.At("name"), "%s uses the volume %s in the mode %s, and its claim has the volumeMode %s, so the kubelet refuses the pod", w, item.Get("name").Str(), needed, volumeMode(claim)).
			Note(claim.At("volumeMode"), "the claim is here").Hint("a Block claim goes under volumeDevices, and a Filesystem claim under volumeMounts")
	}
}

// checkSubPath warns of a subPath that is no file of its ConfigMap or Secret. The kubelet mounts an empty folder in its place.
func (x *index) checkSubPath(w workload, subPath, volume *tree.Node) {
	source := cmp.Or(volume.Get("configMap"), volume.Get("secret"))
	if subPath.Str() == "" || source == nil || source.HasUnknown() || source.Get("optional").True() {
		return
	}
	var files []string
	for _, item := range source.Get("items").Elements() {
		files = append(files, item.Get("path").Str())
	}
	at := source.At("items")
	if files == nil {
		kind := "ConfigMap"
		if volume.Get("secret") != nil {
			kind = "Secret"
		}
		target, found := x.find(kind, w.Namespace, cmp.Or(source.Get("name"), source.Get("secretName")).Str())
		if !found || !x.together(w.member, target) || x.controllerAddsKeys(target) {
			return
		}
		files, _ = dataKeys(target)
		at = target.namePos()
	}
	wanted := path.Clean(subPath.Text)
	holds := func(file string) bool { return wanted == "." || strings.HasPrefix(path.Clean(file)+"/", wanted+"/") }
	if len(files) > 0 && !slices.ContainsFunc(files, holds) {
		x.log.Warn(code.Mount, subPath.Pos, "%s mounts the subPath %s, which its volume lacks, so it gets an empty folder in place of the file", w, subPath.Text).
			Note(at, "the volume has %s", display.Some(files, 10)).Hint("%s", suggest.Hint(subPath.Text, files))
	}
}
