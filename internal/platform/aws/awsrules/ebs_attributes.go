package awsrules

import (
	"slices"
	"strings"

	"github.com/slipway/slipway/diag"
	"github.com/slipway/slipway/internal/kube"
	"github.com/slipway/slipway/internal/report"
	"github.com/slipway/slipway/internal/report/code"
	"github.com/slipway/slipway/internal/syntax/tree"
)

// attributes is what the files say of the VolumeAttributesClasses that go with a StorageClass.
// When a volume is made, that of its claim overrides the type, iops and throughput of the StorageClass.
type attributes struct {
	// used holds the parameters of those that its claims name.
	used []*tree.Node
	// alone says that the StorageClass must work without one.
	alone bool
	// incomplete says that a claim may name one whose parameters are not known.
	incomplete bool
}

// storage is the claims and VolumeAttributesClasses that the files hold.
type storage struct {
	// claims holds the specs of those that have a volume made, by the class that they name. defaultClaims name none.
	claims        map[string][]*tree.Node
	defaultClaims []*tree.Node
	// attributes holds the parameters of each attributes class, by its driver and then its name.
	attributes map[string]map[string]*tree.Node
}

func storageIn(objects []*kube.Object) storage {
	s := storage{claims: map[string][]*tree.Node{}, attributes: map[string]map[string]*tree.Node{}}
	for _, o := range objects {
		if o.Kind == "VolumeAttributesClass" {
			driver := o.Node.Get("driverName").Str()
			if s.attributes[driver] == nil {
				s.attributes[driver] = map[string]*tree.Node{}
			}
			s.attributes[driver][o.Name] = o.Node.Get("parameters")
		}
		for _, claim := range claimsIn(o) {
			switch class := claim.Get("storageClassName"); {
			case claim.Get("volumeName").Str() != "":
			case class.Is(tree.String):
				s.claims[class.Text] = append(s.claims[class.Text], claim)
			case !class.IsSet():
				s.defaultClaims = append(s.defaultClaims, claim)
			}
		}
	}
	return s
}

func (s storage) attributesFor(class *kube.Object) attributes {
	byName := s.attributes[class.Node.Get("provisioner").Str()]
	claims := s.claims[class.Name]
	if class.Node.Get("metadata", "annotations", "storageclass.kubernetes.io/is-default-class").Str() == "true" {
		claims = slices.Concat(claims, s.defaultClaims)
	}
	if len(claims) == 0 {
		// Its claims are elsewhere. If the files have an attributes class for the driver, they may name it.
		return attributes{alone: len(byName) == 0, incomplete: len(byName) > 0}
	}
	var found attributes
	for _, claim := range claims {
		name := claim.Get("volumeAttributesClassName")
		parameters := byName[name.Str()]
		switch {
		case name.Str() == "" && !name.Is(tree.Unknown):
			found.alone = true
		case !parameters.Is(tree.Map):
			found.incomplete = true
		case !slices.Contains(found.used, parameters):
			found.used = append(found.used, parameters)
		}
	}
	return found
}

// claimsIn returns the spec of a claim, or of each claim that a workload makes.
func claimsIn(o *kube.Object) []*tree.Node {
	spec := o.Node.Get("spec")
	if o.Typed == nil {
		return nil
	}
	if o.Kind == "PersistentVolumeClaim" {
		return []*tree.Node{spec}
	}
	var claims []*tree.Node
	for _, template := range spec.Get("volumeClaimTemplates").Elements() {
		claims = append(claims, template.Get("spec"))
	}
	for _, pod := range []*tree.Node{spec, spec.Get("template", "spec"), spec.Get("jobTemplate", "spec", "template", "spec")} {
		for _, volume := range pod.Get("volumes").Elements() {
			if claim := volume.Get("ephemeral", "volumeClaimTemplate", "spec"); claim != nil {
				claims = append(claims, claim)
			}
		}
	}
	return claims
}

// withAttributes returns a class's parameters as the driver combines them with those of an attributes class.
func withAttributes(s settings, parameters *tree.Node) settings {
	overrides := tree.NewMap(s.at)
	overrides.Set("type", parameters.Get("volumeType")) // The older name, which type overrides.
	for _, key := range []string{"type", "iops", "throughput"} {
		overrides.Set(key, parameters.Get(key))
	}
	for _, f := range s.without(overrides.Keys()...).node.Entries() {
		overrides.Put(f)
	}
	s.node = overrides
	return s
}

// checkAttributesClass checks the parameters of a VolumeAttributesClass of the EBS driver, which reads them in their exact letter case.
func checkAttributesClass(o *kube.Object, log *report.Log) {
	if o.Node.Get("driverName").Str() != EBS {
		return
	}
	s := settings{node: o.Node.Get("parameters"), at: o.Node.At("parameters"), rule: code.EBS, severity: diag.Error, log: log}
	known := []string{"type", "volumeType", "iops", "throughput"}
	// Only some versions of the driver take these, and only in a change.
	lenient := func(key string) bool {
		return strings.EqualFold(key, "iopsPerGB") || strings.EqualFold(key, "allowAutoIOPSIncreaseOnModify")
	}
	for _, key := range s.unknownKeys(known, tagPrefix, "tagDeletion", csiPrefix) {
		if !lenient(key.Key) {
			log.Error(code.AWSUnknownKey, key.Pos, "the EBS driver refuses the parameter %s of a VolumeAttributesClass", key.Key).
				Hint("it takes type, iops, throughput and tags").Hint("%s", didYouMean(key.meant))
		}
	}
	checkTags(s)
	s = withoutUnset(checkNumbers(s))
	if s.has("type") {
		checkVolumeType(s)
	}
	s.integer("throughput", 125, 2000)
}
