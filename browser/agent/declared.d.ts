/** Where the clock of a picture starts, in milliseconds since 1970. Go declares it around the script. */
declare const STILL_TIME: number;
declare const SESSION_STORAGE: Record<string, Record<string, Record<string, string>>>;
