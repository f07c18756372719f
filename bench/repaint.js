export async function repaint() {}
