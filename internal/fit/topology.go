package fit

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/slipway/slipway/internal/syntax/tree"
)

// volumeAffinity is the nodes from which a volume can be reached.
type volumeAffinity struct {
	// of names the volume or its class in a message.
	of    string
	terms [][]requirement
}

// with returns the terms that meet both the volume's and one of a pod's.
func (v volumeAffinity) with(terms [][]requirement) [][]requirement {
	const maxTerms = 64
	if len(terms)*len(v.terms) > maxTerms {
		return v.terms
	}
	var both [][]requirement
	for _, own := range v.terms {
		for _, term := range terms {
			both = append(both, slices.Concat(own, term))
		}
	}
	return both
}

// claimsUsedBy returns the claims among the objects that a workload's volumes name, each with the volume.
func (x *index) claimsUsedBy(w workload) []claimUse {
	var uses []claimUse
	for _, volume := range w.podSpec().Get("volumes").Elements() {
		name := volume.Get("persistentVolumeClaim", "claimName")
		if name == nil || w.hasClaimTemplate(volume.Get("name").Str()) {
			continue
		}
		if claim, found := x.find("PersistentVolumeClaim", w.Namespace, name.Str()); found && x.together(w.member, claim) {
			uses = append(uses, claimUse{w, claim, volume})
		}
	}
	return uses
}

// claimUse is a volume of a workload's pods that names a claim.
type claimUse struct {
	by     workload
	claim  member
	volume *tree.Node
}

func (u claimUse) pos() tree.Pos { return u.volume.At("persistentVolumeClaim", "claimName") }

// affinitiesOf returns what the volumes of a workload's pods ask of a node.
func (s *storage) affinitiesOf(w workload) []volumeAffinity {
	var found []volumeAffinity
	add := func(of string, terms [][]requirement) {
		if len(terms) > 0 {
			terms[0][0].hint = "let the pods run where " + of + " is, or correct its topology"
			found = append(found, volumeAffinity{of, terms})
		}
	}
	claims := claimsOf(w.member)
	for _, use := range s.claimsUsedBy(w) {
		volume, bound := s.volumeOf(use.claim)
		if !bound {
			claims = append(claims, use.claim.Defaulted)
		} else if affinity := volume.spec().Get("nodeAffinity", "required"); affinity.IsSet() && !affinity.HasUnknown() {
			add(volume.String(), readTerms(affinity, nil))
		}
	}
	for _, claim := range claims {
		if class, known := s.classOf(claim); known && !s.static[class.name] && claim.Get("spec", "volumeName") == nil {
			add("the storage class "+class.name, allowedTopologies(class.object().Get("allowedTopologies")))
		}
	}
	return found
}

func allowedTopologies(list *tree.Node) [][]requirement {
	var terms [][]requirement
	for _, item := range list.Elements() {
		term := readRequirements(item.Get("matchLabelExpressions"))
		if len(term) == 0 || item.HasUnknown() {
			return nil
		}
		for i := range term {
			term[i].Operator = corev1.NodeSelectorOpIn
		}
		terms = append(terms, term)
	}
	return terms
}
