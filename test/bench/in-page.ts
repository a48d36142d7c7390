import { subjects } from './subjects.ts';

const openPriceFiles = async () =>
  [...document.querySelector('input').files].map((data) => ({ name: data.name, data }));
window.measure = (name, settings) => subjects[name](settings, openPriceFiles);
