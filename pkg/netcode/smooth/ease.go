// Package smooth makes jumps and noise easier on the eye: easing curves, an adaptive [Decay] and a
// scalar [Kalman] filter.
//
// It is for what is only shown, such as a camera, a health bar or a rollback's correction. Package
// netcode already smooths the entities of a frame, and a target that is moved further is no longer
// where shots are judged. Results may differ between processors, so keep them out of a step.
//
// A curve takes progress from 0 to 1, stopping at those ends, and returns the share of the way gone.
package smooth

// Linear keeps one speed.
func Linear(t float64) float64 { return min(max(t, 0), 1) }

// InQuad starts slowly.
func InQuad(t float64) float64 { return Linear(t) * Linear(t) }

// InCubic starts more slowly still.
func InCubic(t float64) float64 { return InQuad(t) * Linear(t) }

// OutCubic starts fast and ends slowly, which suits a correction.
func OutCubic(t float64) float64 { return 1 - InCubic(1-t) }

// InOutQuad speeds up evenly to the middle, and then slows evenly.
func InOutQuad(t float64) float64 {
	if t < 0.5 {
		return 2 * InQuad(t)
	}
	return 1 - 2*InQuad(1-t)
}

// Smoothstep starts and ends at rest, with no kink in the middle.
func Smoothstep(t float64) float64 { return 3*InQuad(t) - 2*InCubic(t) }
