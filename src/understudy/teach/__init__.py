"""From one demonstration to a skill: recording, drafting, refining and publishing."""
