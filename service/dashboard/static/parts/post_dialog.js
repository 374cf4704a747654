export const openPost = () => {};
