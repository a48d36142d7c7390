import { mount } from 'svelte';
import { display } from '../state/display.svelte.ts';
import { offline } from '../state/offline.svelte.ts';
import App from './App.svelte';

mount(App, { target: document.body });

if (import.meta.env.MODE === 'production' && !display.embedded) offline.scheduleRegistration();
