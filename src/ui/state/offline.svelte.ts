/** Precaching must not compete with the first screen for bandwidth. */
const REGISTRATION_DELAY_MS = 1500;

/** The service worker's cache. A new version activates only when the user requests it. */
class OfflineCache {
  ready = $state(false);
  outdated = $state(false);
  #registration?: ServiceWorkerRegistration;

  scheduleRegistration(): void {
    // A browser may reject the registration, as in a private window; the lab then works online only.
    setTimeout(() => this.#register().catch(() => {}), REGISTRATION_DELAY_MS);
  }

  activateUpdate(): void {
    const waiting = this.#registration?.waiting;
    if (!waiting) return location.reload();
    navigator.serviceWorker.addEventListener('controllerchange', () => location.reload());
    waiting.postMessage({ type: 'SKIP_WAITING' });
  }

  async #register(): Promise<void> {
    const registration = (this.#registration = await navigator.serviceWorker.register('sw.js'));
    const updateStatus = (): void => {
      // Once outdated, this page stays so, even after another tab has activated the new version.
      this.outdated ||= this.ready && !!registration.waiting;
      this.ready = !!registration.active;
      registration.installing?.addEventListener('statechange', updateStatus);
    };
    this.ready = !!registration.active;
    registration.addEventListener('updatefound', updateStatus);
    updateStatus();
  }
}

export const offline = new OfflineCache();
