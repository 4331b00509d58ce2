// What was typed in the playground. It lasts through a reload, and ends with the tab or a sign-out.

const draftKey = "vouchgate-draft";

/** @type {{text: string, stage: string} | null} */
let draft = JSON.parse(sessionStorage.getItem(draftKey));

export const keptDraft = () => draft;

/** @param {{text: string, stage: string}} typed */
export function keepDraft({ text, stage }) {
  draft = { text, stage };
  try {
    sessionStorage.setItem(draftKey, JSON.stringify(draft));
  } catch {
    sessionStorage.removeItem(draftKey); // it is too long to store, and an older one must not come back
  }
}

export function forgetDraft() {
  draft = null;
  sessionStorage.removeItem(draftKey);
}
