package lagcomp

// Outcome is the verdict on a shot.
type Outcome string

// The outcomes. Hit and Miss are geometry alone.
const (
	Hit      Outcome = "hit"
	Miss     Outcome = "miss"
	Launched Outcome = "launched" // the weapon spawned its projectile
	Refused  Outcome = "refused"
)

// Reason says why a shot got its outcome. docs/log.md explains each, and a later server may add to them.
type Reason string

// Reasons for a hit, a miss and a launch.
const (
	Struck     Reason = "struck"
	TargetGone Reason = "target_gone" // it has died, teleported or left since, and takes no damage
	Reported   Reason = "reported"    // the game found the hit itself
	Wide       Reason = "wide"
	Blocked    Reason = "blocked" // cover stood between the muzzle and a target on the ray
	Stopped    Reason = "stopped" // it was off target, and cover ended it before it came level with the nearest
	NoTarget   Reason = "no_target"
	Spawned    Reason = "spawned"
)

// Reasons for a refusal.
const (
	Future         Reason = "future"
	TooOld         Reason = "too_old"
	UnsentSnapshot Reason = "unsent_snapshot"
	HiddenSnapshot Reason = "hidden_snapshot"
	Backdated      Reason = "backdated"
	ViewJumped     Reason = "view_jumped"
	RestartLimit   Reason = "restart_limit"
	Drift          Reason = "drift"
	LevelChanged   Reason = "level_changed" // its frame was of the level before
	MuzzleFar      Reason = "muzzle_far"
	MuzzleBlocked  Reason = "muzzle_blocked"
	ShooterDead    Reason = "shooter_dead"
	WeaponNotReady Reason = "weapon_not_ready"
	ShooterLeft    Reason = "shooter_left"
	GameFailed     Reason = "game_failed"     // the game's code panicked while the shot was being judged
	ConnectionLost Reason = "connection_lost" // a client's own word that no verdict can come; the shot may have counted
)
