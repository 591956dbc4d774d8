// What the gateway sends.

/**
 * @template T
 * @typedef {{ ok?: T, error?: string, reason?: string }} Outcome
 */

/**
 * @typedef {{ provider: string, model: string, voice: string, variant: number }} Voicing
 *
 * @typedef {object} Request
 * @property {string} id
 * @property {"permission" | "plan" | "choice" | "question" | "failure" | "done"} kind
 * @property {string} text
 * @property {boolean} is_cut
 * @property {string[]} answers
 * @property {{ options: string[], multiple: boolean }[]} questions
 *
 * @typedef {object} Session
 * @property {string} id
 * @property {string} name
 * @property {string} folder
 * @property {string?} launch
 * @property {Request[]} requests
 * @property {string} project
 * @property {string?} worktree
 * @property {string} host
 * @property {"waiting" | "working" | "idle"} state
 * @property {string?} waiting_for
 * @property {string?} since
 * @property {boolean} held
 * @property {Voicing} voicing
 *
 * @typedef {Pick<Session, "id" | "name" | "host" | "since" | "requests">} Died
 *
 * @typedef {object} Launched
 * @property {string} id
 * @property {string} agent
 * @property {"waiting" | "working" | "idle" | "ended"} state
 * @property {string?} waiting_for
 * @property {string} task
 * @property {string} folder
 * @property {string?} branch
 * @property {string?} started
 * @property {string?} last_steer
 *
 * @typedef {object} Line Something said, split where hearing stopped.
 * @property {string} id
 * @property {string} heard
 * @property {string} unheard
 * @property {number} [heard_length] Set if some of the text is left out.
 * @property {string} [written]
 * @property {"queued" | "playing" | "heard" | "cut" | "deduped" | "dropped" | "failed"} delivery
 * @property {string?} project
 * @property {string?} voice
 * @property {string?} time
 * @property {string} [chime]
 * @property {string} [detail]
 * @property {string} [fallback]
 *
 * @typedef {object} Track
 * @property {number} index
 * @property {number?} of
 * @property {string?} album_id
 * @property {string?} title
 * @property {number?} position_seconds
 * @property {number?} length_seconds
 *
 * @typedef {object} Player
 * @property {"off" | "generating" | "playing" | "rotating" | "retrying" | "failed"} state
 * @property {string?} album_id
 * @property {string?} name
 * @property {Track?} now_playing
 * @property {boolean} paused
 * @property {boolean} audible
 * @property {number?} volume
 * @property {{ filling: boolean, ready: number?, total: number? }} generation
 * @property {{ index: number, reason: string }[]} failed_parts
 * @property {string?} last_error
 * @property {string?} playback_error
 *
 * @typedef {object} Album
 * @property {string} id
 * @property {string} name
 * @property {"music" | "podcast" | "audiobook"} format
 * @property {string} style
 * @property {string} vibe
 * @property {number} ready
 * @property {number} total
 * @property {Part[]} parts Those that can be played.
 *
 * @typedef {{ index: number, title: string, artist: string, album: string, seconds: number? }} Part
 *
 * @typedef {object} Presence
 * @property {"at_desk" | "meeting" | "do_not_disturb" | "away"} state
 * @property {string[]} recorders
 * @property {string[]} ignored
 * @property {string} summary
 *
 * @typedef {{ id: number, project: string?, session: string?, since: string? }} Waiter
 *
 * @typedef {Line & { number: number, role: "user" | "assistant" | "vox" }} Turn
 *
 * @typedef {object} Call
 * @property {string} id
 * @property {"connecting" | "listening" | "hearing" | "thinking" | "speaking" | "summing_up" | "ended"} state
 * @property {string?} topic
 * @property {string?} session
 * @property {string?} project
 * @property {string?} problem
 * @property {Turn[]} turns
 * @property {string[]} notes
 * @property {string?} summary
 *
 * @typedef {{ value: string?, is_set: boolean, origin: string }} Stored
 *
 * @typedef {object} Declared
 * @property {string} name
 * @property {string} help
 * @property {string?} default
 * @property {string[]} places
 * @property {"live" | "restart"} effect
 * @property {string?} variable
 * @property {{ type: string, words?: string[], least?: number, most?: number }} control
 * @property {Stored?} project As it is in the repo where the panel was started.
 *
 * @typedef {Declared & Stored} Setting
 *
 * @typedef {{ name: string, reason: string?, problem: string?, destination: string? }} Provider
 *
 * @typedef {object} Service
 * @property {boolean} up
 * @property {number?} pid
 * @property {string?} version
 * @property {string?} endpoint
 * @property {"here" | "link" | "elsewhere"} place
 * @property {string?} problem
 *
 * @typedef {object} Links
 * @property {{ host: string, name: string, up: boolean }?} laptop
 * @property {{ name: string, host: string, state: string, error: string? }[]} boxes
 *
 * @typedef {"synth" | "playback" | "programs" | "conversation" | "launcher"} ServiceName
 *
 * @typedef {object} Topics
 * @property {"connecting" | "up" | "lost" | "refused" | "outdated"} connection The page's own.
 * @property {string} edition
 * @property {{ sessions: Session[], died: Died[], quiet_until: string?, banner_problem: string?, problems: string[] }} sessions
 * @property {{ sessions: (Died & Pick<Session, "folder" | "state">)[], problems: string[] }} boxes
 * @property {Launched[]} launched
 * @property {Line[]} history Oldest first.
 * @property {{ playing: boolean, box: string, microphone: string[], problems: string[] }} speaker
 * @property {Player} player
 * @property {{ albums: Album[], last_played: string, problems: string[] }} albums
 * @property {{ provider: string, problem: string?, waiters: Waiter[], has_voiceprint: boolean, voiceprint_text: string }} listening
 * @property {Call?} call The latest, ended or not.
 * @property {{ project: string?, root: string?, settings: Setting[], problems: string[] }} settings
 * @property {{ providers: Provider[], problems: string[] }} providers
 * @property {Links} links
 * @property {Presence} presence
 * @property {{ server: string?, answers: boolean, problems: string[] }} phone
 *
 * @typedef {Topics & Record<ServiceName, Service>} Feeds
 */

/** @type {ServiceName[]} */
export const SERVICES = ["synth", "playback", "programs", "conversation", "launcher"];
