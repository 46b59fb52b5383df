package fit

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/report/display"
	"github.com/slipway/slipway/internal/syntax/tree"
)

const noProvisioner = "kubernetes.io/no-provisioner"

func (s *storage) addVolume(m member) {
	if ref := m.spec().Get("claimRef"); ref.IsSet() {
		s.reserved[objectKey{"PersistentVolumeClaim", ref.Get("namespace").Str(), ref.Get("name").Str()}] = m
		return
	}
	class := classAskedBy(m.Defaulted).Str()
	s.volumes[class] = append(s.volumes[class], m)
}

// volumeOf returns the PersistentVolume that a claim names, or that is reserved for it.
func (s *storage) volumeOf(claim member) (member, bool) {
	if name := claim.spec().Get("volumeName"); name.IsSet() {
		return s.find("PersistentVolume", "", name.Str())
	}
	volume, found := s.reserved[claim.key()]
	return volume, found && !volume.Incomplete
}

// checkVolumes checks claims against the volumes that they name or select, and against the drivers that would make one.
func (x *index) checkVolumes() {
	s := x.storage
	takenBy := map[string]member{}
	for _, claim := range x.each("PersistentVolumeClaim") {
		x.checkHookClaim(claim)
		name := claim.spec().Get("volumeName")
		if name.Str() == "" {
			continue
		}
		if other, taken := takenBy[name.Text]; taken && other.key() != claim.key() && x.together(other, claim) {
			x.log.Error(code.Volume, name.Pos, "%s and %s both name the volume %s, which binds to only one claim", other, claim, name.Text).
				Note(other.spec().At("volumeName"), "the other names it here").Hint("give each claim a PersistentVolume of its own")
			continue
		}
		takenBy[name.Text] = claim
		s.checkNamedVolume(claim, name)
	}
	for _, m := range x.all {
		for _, claim := range claimsOf(m) {
			if m.Incomplete || claim.Get("spec").HasUnknown() || claim.Get("spec", "volumeName").IsSet() {
				continue
			}
			if _, isReserved := s.reserved[m.key()]; !isReserved {
				s.checkSupply(m, claim)
			}
		}
	}
}

func (s *storage) checkNamedVolume(claim member, name *tree.Node) {
	volume, found := s.find("PersistentVolume", "", name.Text)
	if !found {
		// A name that the server gave a volume is that of one which exists already.
		if !strings.HasPrefix(name.Text, "pvc-") {
			s.warnIfAbsent(claim, "PersistentVolume", "", name)
		}
		return
	}
	if volume.spec().HasUnknown() || claim.spec().HasUnknown() || claim.Name == "" {
		return
	}
	isApart := !s.together(claim, volume)
	if ref := volume.spec().Get("claimRef"); ref.IsSet() {
		// A volume and a claim that name each other are bound with no further check.
		if ref.Get("name").Str() != claim.Name || ref.Get("namespace").Str() != claim.Namespace && s.placed(claim) {
			s.log.Add(errorUnless(isApart), code.Volume, name.Pos, "%s names %s, which is reserved for the claim %s/%s", claim, volume, ref.Get("namespace").Str(), ref.Get("name").Str()).
				Note(ref.Pos, "it is reserved here").Hint("correct the claimRef, or name another volume")
		}
		return
	}
	if why, differs := s.mismatch(claim.Defaulted, volume); differs {
		s.log.Add(errorUnless(isApart || why.isDoubtful), code.Volume, why.at, "%s cannot bind to %s: %s", claim, volume, why.text).
			Note(why.volumeAt, "the volume has it here").Hint("%s", why.hint)
	}
}

// difference is why a claim does not bind to a volume.
type difference struct {
	text, hint   string
	at, volumeAt tree.Pos
	isDoubtful   bool
}

// mismatch compares a claim with a volume as the volume controller does.
func (s *storage) mismatch(claim *tree.Node, volume member) (difference, bool) {
	spec := claim.Get("spec")
	asked := classAskedBy(claim)
	has := classAskedBy(volume.Defaulted).Str()
	d := difference{at: spec.At("storageClassName"), volumeAt: volume.spec().At("storageClassName"), hint: fmt.Sprintf("set storageClassName: %q on the claim", has)}
	switch {
	case asked.IsSet() && asked.Str() != has:
		d.text = fmt.Sprintf("it asks for the class %q, and the volume has %q", asked.Str(), has)
		return d, true
	case !asked.IsSet() && s.defaultClass != has && (s.defaultClass != "" || !s.incomplete):
		d.text = fmt.Sprintf("it names no class and so gets %q, and the volume has %q", s.defaultClass, has)
		d.at = spec.At("volumeName")
		d.isDoubtful = s.incomplete || s.mayLack
		return d, true
	}
	size := spec.Get("resources", "requests", "storage")
	capacity := volume.spec().Get("capacity", "storage")
	if wanted, offered := quantityIn(size), quantityIn(capacity); wanted.Cmp(offered) > 0 {
		text := fmt.Sprintf("it asks for %s, and the volume has %s", &wanted, &offered)
		return difference{text: text, hint: "ask for no more than the volume's capacity", at: size.At(), volumeAt: capacity.At()}, true
	}
	offered := accessModes(volume.spec())
	for _, mode := range spec.Get("accessModes").Elements() {
		if !slices.Contains(offered, mode.Str()) {
			text := fmt.Sprintf("it asks for %s, and the volume has %s", mode.Str(), display.And(offered))
			return difference{text: text, hint: "list the mode on the volume too", at: mode.Pos, volumeAt: volume.spec().At("accessModes")}, true
		}
	}
	if mode, has := volumeMode(spec), volumeMode(volume.spec()); mode != has {
		text := fmt.Sprintf("its volumeMode is %s, and that of the volume is %s", mode, has)
		return difference{text: text, hint: "give both the same volumeMode", at: spec.At("volumeMode"), volumeAt: volume.spec().At("volumeMode")}, true
	}
	return difference{}, false
}

// quantityIn returns a quantity that the shape check has passed, and zero for an absent one.
func quantityIn(n *tree.Node) resource.Quantity {
	q, _ := resource.ParseQuantity(n.Canonical())
	return q
}

func accessModes(spec *tree.Node) []string {
	var modes []string
	for _, mode := range spec.Get("accessModes").Elements() {
		modes = append(modes, mode.Str())
	}
	return modes
}

func volumeMode(spec *tree.Node) string {
	return cmp.Or(spec.Get("volumeMode").Str(), string(corev1.PersistentVolumeFilesystem))
}

// maxCompared bounds the volumes that one claim is compared with. Among more, one is taken to match.
const maxCompared = 200

// checkSupply checks a claim that names no volume: one must match it, or be made for it.
func (s *storage) checkSupply(m member, claim *tree.Node) {
	spec := claim.Get("spec")
	asked := classAskedBy(claim)
	class, hasClass := s.classOf(claim)
	name := cmp.Or(class.name, asked.Str())
	selector, selects := parseSelector(spec.Get("selector"))
	selects = selects && !selector.Empty()
	// No driver makes a volume for a claim with a selector, or with no class.
	isStatic := selects || asked.IsSet() && asked.Str() == "" || class.provisioner == noProvisioner || !hasClass && name != "" && s.static[name]
	if !isStatic {
		if hasClass && !s.static[name] {
			s.checkDriver(m, spec, class)
		}
		return
	}
	if len(s.volumes[name]) > maxCompared || !asked.IsSet() && !hasClass || s.unnamed["PersistentVolume"] || len(s.reserved) > 0 && m.Kind != "PersistentVolumeClaim" {
		return
	}
	var closest difference
	for _, volume := range s.volumes[name] {
		why, differs := s.mismatch(claim, volume)
		labels := volume.Defaulted.Get("metadata", "labels")
		switch {
		case volume.Incomplete || volume.Defaulted.HasUnknown():
			return
		case selects && !selector.Matches(labelTree{labels}):
		case !differs:
			return
		default:
			closest = why
		}
	}
	s.reportNoVolume(m, claim, selects, closest)
}

func (s *storage) reportNoVolume(m member, claim *tree.Node, selects bool, closest difference) {
	spec := claim.Get("spec")
	class, hasClass := s.classOf(claim)
	inSight := s.each("PersistentVolume")
	isAmongVolumes := len(inSight) > 0 && s.together(m, inSight[0])
	// Local volumes are mostly made by an agent, and a missing class has its own finding.
	isExpected := class.provisioner == noProvisioner && len(s.volumes[class.name]) == 0 || !hasClass && !s.static[classAskedBy(claim).Str()] && classAskedBy(claim).Str() != ""
	if s.providesKind("PersistentVolume") || isExpected || s.alone && !isAmongVolumes || !s.alone && s.mayLack {
		return
	}
	const hint = "if the volume comes from elsewhere, list PersistentVolume/NAME under provides.objects"
	switch {
	case closest.text != "":
		s.log.Warn(code.Volume, closest.at, "no PersistentVolume in sight matches %s: %s", claimTitle(m), closest.text).
			Note(closest.volumeAt, "the closest is here").Hint("%s", closest.hint)
	case selects:
		s.log.Warn(code.Volume, spec.At("selector"), "%s has a selector, so no volume is made for it, and no PersistentVolume of its class has those labels", claimTitle(m)).
			Hint("remove the selector; %s", hint)
	default:
		finding := s.log.Warn(code.Volume, spec.At("storageClassName"), "no volume is made for %s, and no PersistentVolume has its class, %q", claimTitle(m), cmp.Or(class.name, classAskedBy(claim).Str())).
			Hint("name a class, or leave storageClassName out for the default; %s", hint)
		if len(inSight) > 0 {
			finding.Note(inSight[0].spec().At("storageClassName"), "%s has the class %q", inSight[0], classAskedBy(inSight[0].Defaulted).Str())
		}
	}
}

// claimTitle names a claim, or a workload's template of one.
func claimTitle(m member) string {
	if m.Kind == "PersistentVolumeClaim" {
		return m.String()
	}
	return "the claim of " + m.String()
}
