package fit

import "path/filepath"

// copyKey finds the objects of one name in a file or a folder. Plain manifests may have a copy for each environment.
type copyKey struct {
	objectKey
	place string
}

// places returns an object's file, and then its folder.
func (m member) places() []string {
	return []string{m.Node.Pos.File, filepath.Dir(m.Node.Pos.File)}
}

func (x *index) copiesByPlace() map[copyKey][]member {
	copies := map[copyKey][]member{}
	for _, m := range x.all {
		for _, place := range m.places() {
			key := copyKey{m.key(), place}
			copies[key] = append(copies[key], m)
		}
	}
	return copies
}

// nearestCopy returns the only copy of an object in its user's file or else folder, if that can be read.
func (r *references) nearestCopy(key objectKey, user member) (member, bool) {
	for _, place := range user.places() {
		if found := r.copies()[copyKey{key, place}]; len(found) > 0 {
			return found[0], len(found) == 1 && !found[0].Incomplete && found[0].isOf("")
		}
	}
	return member{}, false
}
